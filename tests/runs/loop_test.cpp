// Tune, regenerate, look up, and what is said about bad input.
#include "base/text.hpp"
#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;
using Loop = RunTest;

TEST_F(Loop, TheWinnerIsFoundAgain) {
  const Outcome tuned =
      tune({"pad", "xdot", "--precision", "32", "--evaluations", "4", "-m", "96", "-n", "200"});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.out, HasSubstr("GB/s"));
  const Result pad = result("pad_32.json");
  EXPECT_EQ(pad.measurements.size(), 4U);
  EXPECT_EQ(pad.sizes, (NamedValues{{"m", 96}, {"n", 200}}));

  const std::string tree = (folder_ / "tree").string();
  ASSERT_EQ(start({program("hone-db"), "generate", out().string(), "--out", tree}).status, 0);
  const JsonValue device = summary(start({program("hone"), "devices", "--json"}));
  const auto look_up = [&](const std::string& vendor, const std::string& name) {
    return JsonValue::parse(
        start({program("hone-db"), "lookup", "--tree", tree, "--family", "pad", "--precision", "32",
               "--vendor", vendor, "--type", device["type"].text(), "--name", name, "--json"})
            .out,
        "lookup");
  };
  const JsonValue own = look_up(device["vendor"].text(), device["name"].text());
  EXPECT_EQ(own["level"].text(), "device");
  EXPECT_EQ(own["parameters"].named_integers(), name_values(pad.parameter_names, pad.winner));
  EXPECT_EQ(look_up("Nobody", "Never seen")["level"].text(), "global");
}

TEST_F(Loop, AllSixteenFamiliesGiveACheckedResult) {
  EXPECT_EQ(JsonValue::parse(start({program("hone"), "families", "--json"}).out, "families")
                .items()
                .size(),
            17U);
  driver_.make_cheap();
  const Outcome tuned =
      tune({"--precision", "32", "--evaluations", "1", "-m", "128", "-n", "128", "-k", "16",
            "--size", "channels=2,height=10,width=10,batch_count=1", "--json"});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  const std::vector<JsonValue> entries = JsonValue::parse(tuned.out, "summary").items();
  EXPECT_EQ(entries.size(), 17U);
  for (const JsonValue& entry : entries)
    EXPECT_EQ(entry["status"].text(), "complete") << entry["family"].text();
  const Result xgemv = result("xgemv_32.json");
  EXPECT_EQ(result("trsv_routine_32.json").borrowed,
            name_values(xgemv.parameter_names, xgemv.winner));
}

TEST_F(Loop, WrongUsageGetsOneSentenceAndWritesNothing) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"pda"}, "unknown family 'pda'; did you mean 'pad'?"},
      {{"pad", "--evalutions", "3"}, "did you mean '--evaluations'?"},
      {{"pad", "--precision", "33"}, "unknown precision '33'; did you mean '32'?"},
      {{"pad", "--device", "7"}, "there is no device 7"},
      {{"pad", "--platform", "7"}, "there is no platform 7"},
      {{"pad", "--search", "exaustive"}, "did you mean 'exhaustive'?"},
      {{"pad", "--budget", "soon"}, "--budget: expected a time"},
      {{"pad", "--evaluations", "0"}, "--evaluations: expected a whole number"},
      {{"xconvgemm", "--size", "chanels=2"}, "did you mean 'channels'?"}};
  for (const auto& [options, message] : cases) {
    const Outcome outcome = tune(options);
    EXPECT_EQ(outcome.status, 2) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(split(outcome.err, '\n').size(), 2U) << outcome.err;
  }
  EXPECT_FALSE(std::filesystem::exists(out()));
}

TEST_F(Loop, NoPlatformIsAFailure) {
  make_folders(folder_ / "none");
  environment_["OCL_ICD_VENDORS"] = (folder_ / "none").string();
  const Outcome outcome = tune({"pad"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no OpenCL platform"));
}

TEST_F(Loop, AFolderThatCannotBeWrittenIsFoundBeforeTheWork) {
  replace_file(out(), "a file in the folder's place");
  const Outcome outcome = tune({"pad"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(out().string()));
  EXPECT_TRUE(driver_.calls("build").empty());
}

TEST_F(Loop, APrecisionThatTheDeviceLacksIsSkipped) {
  driver_.pose({.extensions = "cl_khr_icd"});
  const Outcome alone = tune({"xaxpy", "--precision", "64"});
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, HasSubstr("lacks cl_khr_fp64"));
  const Outcome beside =
      tune({"xaxpy", "--precision", "16,64", "--evaluations", "1", "-n", "4096"});
  EXPECT_EQ(beside.status, 0) << beside.err;
  EXPECT_THAT(beside.out, HasSubstr("skipped: the device lacks cl_khr_fp64"));
  EXPECT_THAT(result("xaxpy_16.json").notes, testing::Contains(HasSubstr("half is storage only")));
}

TEST_F(Loop, ABudgetEndsTheSearchWithAWinner) {
  describe_toy(2000);
  driver_.add({Fault::kSlow, Moment::kBuild, toy(), 100});
  const Outcome outcome = tune_toy({"--budget", "8s", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(summary(outcome)["evaluations"].integer(), 160);
  EXPECT_FALSE(result().winner.empty());
}

TEST_F(Loop, ATerminalGetsOneLiveLineAndAPipePlainOnes) {
  describe_toy(6);
  driver_.add({Fault::kSlow, Moment::kBuild, toy(), 300});
  environment_["TERM"] = "xterm";
  const Outcome terminal =
      in_shell(R"sh(script -qec "$(printf '%q ' "$@")" /dev/null)sh", toy_command());
  EXPECT_THAT(terminal.out, HasSubstr("\r[0/1]"));
  EXPECT_THAT(terminal.out, testing::ContainsRegex("( left|finishing): toy 32"));
  EXPECT_THAT(tune_toy({"--fresh"}).err, testing::Not(HasSubstr("\r")));
}

}  // namespace
}  // namespace hone::test
