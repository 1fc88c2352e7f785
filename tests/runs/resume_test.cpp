#include <algorithm>

#include "base/text.hpp"
#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;

class Resume : public RunTest {
 protected:
  // On a CPU, a compile that hangs would hold up all timing.
  Resume() { driver_.pose({.type = CL_DEVICE_TYPE_GPU}); }

  // Sends the signal once the journal has three outcomes, and prints the workers that outlive the
  // run.
  Outcome stop_with(const std::string& signal, const Words& options = {}) const {
    return in_shell(R"sh(
      set -m
      rm -f "$FOLDER"/out/*/*/*.journal
      "$@" >"$FOLDER/summary" & run=$!
      until [ "$(cat "$FOLDER"/out/*/*/*.journal 2>/dev/null | grep -c measured)" -ge 3 ]; do sleep 0.05; done
      workers=$(pgrep -P $run)
      kill -s )sh" + signal +
                        R"sh( -- -$run
      wait $run
      status=$?
      for _ in $(seq 100); do ps -o stat= -p $workers | grep -qv Z || exit $status; sleep 0.05; done
      echo $workers)sh",
                    toy_command(options));
  }
};

TEST_F(Resume, TheSameCommandContinuesAndSaysSo) {
  describe_toy(8);
  ASSERT_EQ(summary(tune_toy({"--evaluations", "3", "--json"}))["reused"].integer(), 0);
  const Outcome more = tune_toy({"--json"});
  EXPECT_THAT(more.err, HasSubstr("resuming after 3 evaluations"));
  EXPECT_EQ(summary(more)["evaluations"].integer(), 8);
  EXPECT_EQ(summary(more)["reused"].integer(), 3);

  const std::string before = content_of(file("toy_32.json"));
  const std::size_t calls = driver_.calls().size();
  EXPECT_EQ(summary(tune_toy({"--json"}))["reused"].integer(), 8);
  EXPECT_EQ(driver_.calls().size(), calls);
  EXPECT_EQ(content_of(file("toy_32.json")), before);
  EXPECT_EQ(summary(tune_toy({"--json", "--fresh"}))["reused"].integer(), 0);
}

TEST_F(Resume, OtherConditionsAreNamedAndNothingIsReused) {
  describe_toy(2);
  ASSERT_EQ(tune_toy().status, 0);
  const auto expect_change = [&](const std::string& change) {
    const Outcome outcome = tune_toy({"--json"});
    EXPECT_THAT(outcome.err, HasSubstr(change));
    EXPECT_EQ(summary(outcome)["reused"].integer(), 0);
  };
  driver_.pose({.driver_version = "999"});
  expect_change("the driver changed");
  describe_toy(2, "y[i] = x[i] * 2;");
  expect_change("the kernel source changed");
}

TEST_F(Resume, OtherSizesHaveTheirOwnJournal) {
  describe_toy(2);
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(summary(tune_toy({"--json", "-n", "256"}))["reused"].integer(), 0);
  EXPECT_EQ(summary(tune_toy({"--json"}))["reused"].integer(), 2);
  EXPECT_EQ(summary(tune_toy({"--json", "-n", "256"}))["reused"].integer(), 2);
}

TEST_F(Resume, CtrlCSavesThePartialResult) {
  describe_toy(40);
  driver_.add({Fault::kHang, Moment::kBuild, toy(6)});
  const Outcome stopped = stop_with("INT");
  EXPECT_EQ(stopped.status, 130) << stopped.err;
  EXPECT_EQ(stopped.out, "");
  EXPECT_FALSE(result().complete);
  driver_.clear_rules();
  EXPECT_GE(summary(tune_toy({"--json", "--evaluations", "8"}))["reused"].integer(), 3);
  EXPECT_TRUE(result().complete);
}

TEST_F(Resume, APartialResultNeverReplacesACompleteOne) {
  describe_toy(40);
  ASSERT_EQ(tune_toy({"--evaluations", "2"}).status, 0);
  const std::string complete = content_of(file("toy_32.json"));
  driver_.add({Fault::kHang, Moment::kBuild, toy(6)});
  EXPECT_EQ(stop_with("TERM", {"--fresh"}).status, 128 + 15);
  EXPECT_EQ(content_of(file("toy_32.json")), complete);
  EXPECT_FALSE(result("toy_32.partial.json").complete);
}

TEST_F(Resume, NoWorkerOutlivesItsParentEvenInAHungDriver) {
  describe_toy(40);
  for (const int value : {4, 5}) driver_.add({Fault::kHang, Moment::kBuild, toy(value)});
  const Outcome killed = stop_with("KILL");
  EXPECT_EQ(killed.status, 128 + 9);
  EXPECT_EQ(killed.out, "");
}

TEST_F(Resume, TwoRunsOnOneFolderAndDeviceTakeTurns) {
  describe_toy(6);
  driver_.add({Fault::kSlow, Moment::kBuild, toy(), 300});
  const Outcome both = in_shell(R"("$@" & first=$!; "$@" && wait $first)", toy_command());
  ASSERT_EQ(both.status, 0) << both.err;
  EXPECT_THAT(both.err, HasSubstr("waiting for another run"));
  const Words records = split(content_of(file("toy_32.journal")), '\n');
  EXPECT_EQ(std::ranges::count_if(
                records, [](const std::string& line) { return line.starts_with("{\"measured\""); }),
            6);
}

TEST_F(Resume, AFullDiskLosesNothing) {
  if (run({"unshare", "-rm", "mount", "-t", "tmpfs", "none", folder_.path().string()}).status !=
      0) {
    GTEST_SKIP() << "this system lets nobody mount a small disk";
  }
  describe_toy(60);
  make_folders(out());
  Words command = {"unshare", "-rm", "bash", "-c", R"sh(
    mount -t tmpfs -o size=200k none "$FOLDER/out"
    "$@" --evaluations 2 >/dev/null && cp "$FOLDER"/out/*/*/toy_32.json "$FOLDER/before" || exit 9
    cat /dev/zero >"$FOLDER/out/ballast" 2>/dev/null
    "$@" >/dev/null && exit 8
    cmp "$FOLDER"/out/*/*/toy_32.json "$FOLDER/before" || exit 7
    rm "$FOLDER/out/ballast"
    "$@" --json)sh", "bash"};
  for (const std::string& word : toy_command()) command.push_back(word);
  const Outcome outcome = start(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("No space left on device"));
  EXPECT_EQ(summary(outcome)["evaluations"].integer(), 60);
  EXPECT_GE(summary(outcome)["reused"].integer(), 2);
  EXPECT_TRUE(summary(outcome)["failures"].members().empty());
}

TEST_F(Resume, SurvivesKillsAtRandomMoments) {
  const Outcome outcome =
      run({(source_folder() / "scripts/test-kills.sh").string(), "4", program("")}, environment_);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace hone::test
