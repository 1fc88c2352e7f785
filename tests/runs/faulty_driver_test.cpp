#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;
using Statuses = std::map<std::int64_t, std::string>;

class Misbehaving : public RunTest {
 protected:
  std::size_t launches_of(int value) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        driver_.calls("launch"),
        [&](const DriverCall& call) { return call.source.find(toy(value)) != std::string::npos; }));
  }

  int deaths_before_a_run_ends() {
    int deaths = 0;
    while (deaths < 10 && tune_toy().status == 128 + 9) ++deaths;
    return deaths;
  }
};

TEST_F(Misbehaving, AFifthOfAllCandidatesFailInEveryWayAndNoOtherIsBlamed) {
  const std::vector<std::pair<Rule, std::string>> faults = {
      {{Fault::kCrash, Moment::kBuild}, "crash"},
      {{Fault::kCrash, Moment::kLaunch}, "crash"},
      {{Fault::kExit, Moment::kWait}, "crash"},
      {{Fault::kError, Moment::kBuild}, "compile_error"},
      {{Fault::kError, Moment::kLaunch}, "launch_error"},
      {{Fault::kPoison}, "launch_error"},
      {{Fault::kCorrupt}, "wrong_result"},
      {{Fault::kOverrun}, "wrong_result"},
      {{Fault::kZeroTime}, "bad_timer"},
      {{Fault::kBackwardTime}, "bad_timer"},
      {{Fault::kAbsurdTime}, "bad_timer"},
      // These harm only what comes after them, if anything.
      {{Fault::kPoisonQuietly}, ""},
      {{Fault::kPrint, Moment::kLaunch}, ""},
      {{Fault::kCrash, Moment::kRelease}, ""},
      {{Fault::kCrash, Moment::kTeardown}, ""}};
  std::vector<int> values(5 * faults.size());
  std::iota(values.begin(), values.end(), 1);
  Random(6).shuffle(values);
  describe_toy(static_cast<int>(values.size()));
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  Statuses expected;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    Rule rule = faults[i].first;
    rule.containing = toy(values[i]);
    driver_.add(rule);
    if (!faults[i].second.empty()) expected[values[i]] = faults[i].second;
  }
  const Outcome outcome = tune_toy({"--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(summary(outcome)["evaluations"].integer(), std::ssize(values));
  EXPECT_EQ(failures(result()), expected);
}

// With one candidate, as a short limit would also catch the innocent on a busy machine. That they
// go on after a hang is tested on the fake clock.
TEST_F(Misbehaving, AHangEndsAtItsLimit) {
  describe_toy(3);
  driver_.add({Fault::kHang, Moment::kBuild, toy(1)});
  driver_.add({Fault::kHang, Moment::kLaunch, toy(2)});
  driver_.add({Fault::kHang, Moment::kWait, toy(3)});
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  const std::string description = content_of(folder_ / "toy.json");
  for (const std::string value : {"1", "2", "3"}) {
    std::string only = description;
    replace_file(folder_ / "toy.json", only.replace(only.find("1,2,3"), 5, value));
    const std::string step = value == "1" ? "compile" : "run";
    const Outcome outcome = tune_toy({"--" + step + "-timeout", "1s", "--json"});
    EXPECT_EQ(summary(outcome)["failures"].named_integers(), (NamedValues{{step + "_timeout", 1}}));
  }
}

TEST_F(Misbehaving, ACrashNowAndThenBlamesNobody) {
  describe_toy(6);
  driver_.add({Fault::kCrash, Moment::kLaunch, toy(2), 0, 1});
  driver_.add({Fault::kExit, Moment::kBuild, toy(4), 0, 1});
  driver_.add({Fault::kCrash, Moment::kLaunch, "plain", 0, 1});
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(driver_.calls("fault").size(), 3U);
  EXPECT_EQ(result().measurements.size(), 6U);
  EXPECT_EQ(failures(result()), Statuses());
}

TEST_F(Misbehaving, AQuietlyPoisonedContextBlamesNobody) {
  describe_toy(6);
  driver_.add({Fault::kPoisonQuietly, Moment::kLaunch, toy(1)});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(), 100});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(3), 90});
  ASSERT_EQ(tune_toy().status, 0);
  // In the race it poisons the other finalists, again and again.
  EXPECT_EQ(failures(result()), Statuses());
  EXPECT_EQ(result().winner, Configuration{3});
}

TEST_F(Misbehaving, ADriverThatAlwaysCrashesEndsTheRun) {
  describe_toy(6);
  driver_.add({Fault::kCrash, Moment::kLaunch});
  const Outcome at_launch = tune_toy();
  EXPECT_EQ(at_launch.status, 1);
  EXPECT_THAT(at_launch.err, HasSubstr("crashed with signal"));
  driver_.add({Fault::kCrash, Moment::kStart});
  EXPECT_THAT(tune_toy().err, HasSubstr("while listing its devices"));
}

TEST_F(Misbehaving, WhenNothingCompilesItStopsEarlyWithTheLog) {
  describe_toy(500);
  for (const std::string& programs : {std::string(), toy()}) {
    driver_.clear_rules();
    driver_.add({Fault::kError, Moment::kBuild, programs});
    const Outcome outcome = tune_toy({"--search", "auto"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(std::string(kFaultyBuildLog)));
  }
  EXPECT_LT(driver_.calls("build").size(), 30U);
  driver_.clear_rules();
  EXPECT_EQ(summary(tune_toy({"--evaluations", "2", "--json"}))["status"].text(), "complete");
  EXPECT_EQ(failures(result()), Statuses());
}

TEST_F(Misbehaving, AHopelessCandidateCostsOneLaunch) {
  describe_toy(6);
  driver_.add({Fault::kSlow, Moment::kLaunch, toy(6), 400});
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(launches_of(6), 1U);
  EXPECT_EQ(failures(result()), Statuses());
}

TEST_F(Misbehaving, AnUnusableTimerIsSaidToBe) {
  describe_toy(3);
  // It passes the check at the start of the run.
  driver_.add({Fault::kZeroTime, Moment::kLaunch, toy()});
  const Outcome outcome = tune_toy();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("timer is unusable"));
}

TEST_F(Misbehaving, WhatTakesTheMachineDownIsNotTriedForEver) {
  describe_toy(6);
  driver_.add({Fault::kKillRun, Moment::kLaunch, toy(3)});
  EXPECT_EQ(deaths_before_a_run_ends(), 4);
  EXPECT_EQ(failures(result()), (Statuses{{3, "machine_down"}}));
  EXPECT_EQ(result().measurements.size(), 6U);
}

TEST_F(Misbehaving, WhatSharesAProgramWithItIsNotBlamed) {
  describe_toy(8, "y[i] = 2 * x[i];", R"("variants_per_program": 4,)");
  driver_.add({Fault::kKillRun, Moment::kBuild, toy(1)});
  EXPECT_EQ(deaths_before_a_run_ends(), 4);
  EXPECT_EQ(failures(result()), (Statuses{{1, "machine_down"}}));
  EXPECT_EQ(result().measurements.size(), 8U);
}

TEST_F(Misbehaving, OnAGpuCompilesOverlapAndLaunchesDoNot) {
  describe_toy(8);
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  driver_.add({Fault::kSlow, Moment::kBuild, toy(), 300});
  driver_.add({Fault::kSlow, Moment::kLaunch, toy(), 5});
  ASSERT_EQ(tune_toy().status, 0);
  const auto overlap = [&](const std::string& kind) {
    const std::vector<DriverCall> calls = driver_.calls(kind);
    return std::ranges::adjacent_find(calls, [](const DriverCall& a, const DriverCall& b) {
             return a.end > b.start;
           }) != calls.end();
  };
  EXPECT_TRUE(overlap("build"));
  EXPECT_FALSE(overlap("launch"));
}

TEST_F(Misbehaving, OnACpuNothingElseRunsWhileALaunchIsTimed) {
  describe_toy(8);
  driver_.add({Fault::kSlow, Moment::kBuild, toy(3), 300});
  driver_.add({Fault::kSlow, Moment::kLaunch, toy(), 5});
  ASSERT_EQ(tune_toy().status, 0);
  const std::vector<DriverCall> calls = driver_.calls();
  std::map<std::pair<int, std::string>, int> launches;
  std::size_t timed = 0;
  // A candidate's first launch is checked and its second is timed. Later ones may be either.
  for (const DriverCall& launch : driver_.calls("launch")) {
    if (launch.detail != "toy" || ++launches[{launch.process, launch.source}] != 2) continue;
    if (launches.size() >= 8) break;  // the race, which checks its finalists again
    ++timed;
    for (const DriverCall& other : calls) {
      EXPECT_FALSE(other.process != launch.process && other.start < launch.end &&
                   launch.start < other.end);
    }
  }
  EXPECT_GE(timed, 1U);
}

TEST_F(Misbehaving, AHangWhileTheOnlyWorkerIsTimingCostsOnlyItsCandidate) {
  describe_toy(3);
  driver_.add({.fault = Fault::kHang, .containing = toy(2), .after = 1});
  Words command = tune_command({"--spec", (folder_ / "toy.json").string(), "--search", "exhaustive",
                                "--jobs", "1", "--run-timeout", "5s"});
  command.insert(command.begin(), {"timeout", "60"});
  ASSERT_EQ(start(command).status, 0);
  EXPECT_EQ(failures(result()), (Statuses{{2, "run_timeout"}}));
}

}  // namespace
}  // namespace hone::test
