#include <algorithm>

#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;
using Failures = std::map<std::int64_t, std::string>;
using WrongWinner = RunTest;

TEST_F(WrongWinner, NeitherAWrongAnswerNorAnOverrunWins) {
  describe_toy(
      5,
      "y[i] = V == 2 && i == 4000 ? 2.001f * x[i] : 2 * x[i];"
      "if (V == 3 && i == 0) y[4096] += 1; if (V == 4 && i == 0) ((__global float*)x)[-1] = 0;");
  for (const int value : {1, 5}) driver_.add({Fault::kSlow, Moment::kLaunch, toy(value), 2});
  ASSERT_EQ(tune_toy().status, 0);
  const Result tuned = result();
  EXPECT_EQ(failures(tuned),
            (Failures{{2, "wrong_result"}, {3, "out_of_bounds"}, {4, "out_of_bounds"}}));
  EXPECT_THAT(tuned.winner[0], testing::AnyOf(1, 5));
  EXPECT_THAT(content_of(file("toy_32.json")),
              HasSubstr("1 of 4096 values are wrong; element 4000"));
  EXPECT_THAT(content_of(file("toy_32.json")), HasSubstr("past the end of the buffer y"));
}

TEST_F(WrongWinner, AKernelThatAgreesOnlyWithItselfFails) {
  describe_toy(2, "y[i] = 3 * x[i];");
  const Outcome outcome = tune_toy();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("wrong_result"));
  EXPECT_EQ(error_of([&] { file("toy_32.json"); }), "the run left no toy_32.json");
}

TEST_F(WrongWinner, AFinalistThatIsWrongAtAnotherSizeDoesNotWin) {
  describe_toy(2, "y[i] = V == 1 && i >= 4096 ? 0 : 2 * x[i];", R"("race_sizes": [{"n": 8192}],)");
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(1), 100});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(2), 110});
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(failures(result()), (Failures{{1, "wrong_result"}}));
  EXPECT_EQ(result().winner, Configuration{2});
}

TEST_F(WrongWinner, VariantsThatShareAProgramAreToldApart) {
  // Enough values that some program is shared by candidates without a fault.
  describe_toy(16, "y[i] = (V == 6 ? 1 : 2) * x[i];\n#if V == 2\n#error refused\n#endif\n",
               R"("variants_per_program": 4,)");
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(failures(result()), (Failures{{2, "compile_error"}, {6, "wrong_result"}}));
  EXPECT_TRUE(std::ranges::any_of(driver_.calls("launch"), [](const DriverCall& call) {
    return call.detail == "toy_variant1";
  }));
}

TEST_F(WrongWinner, TodaysRowIsAFinalistAndStaysUnlessBeaten) {
  describe_toy(40);
  const auto tune_with = [&](int fastest, std::int64_t microseconds, const char* evaluations) {
    driver_.clear_rules();
    driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(), 500});
    driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(fastest), microseconds});
    EXPECT_EQ(tune_toy({"--fresh", "--evaluations", evaluations}).status, 0);
    return result();
  };
  ASSERT_EQ(tune_with(4, 400, "4").winner, Configuration{4});
  ASSERT_EQ(start({program("hone-db"), "generate", out().string(), "--out",
                   (folder_ / "database").string()})
                .status,
            0);
  EXPECT_EQ(tune_with(1, 499, "2").winner, Configuration{4});
  const Result beaten = tune_with(1, 400, "2");
  EXPECT_EQ(beaten.winner, Configuration{1});
  EXPECT_EQ(beaten.baseline, (Baseline{{4}, "device", 1.25}));
}

TEST_F(WrongWinner, ALongReductionPassesInHalfPrecisionHoweverOftenItIsTimed) {
  const Outcome outcome =
      tune({"xgemv", "--precision", "16", "--evaluations", "2", "-m", "64", "-n", "8192"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(failures(result("xgemv_16.json")), Failures());
}

TEST_F(WrongWinner, SmallAndOddSizesDropOnlyWhatDoesNotFit) {
  driver_.make_cheap();
  for (const Words& words : std::vector<Words>{{"xgemm", "32", "256", "32"},
                                               {"xgemm", "32", "32", "6144"},
                                               {"xgemm_direct", "130", "293", "237"},
                                               {"xgemm_direct", "16", "500", "64"}}) {
    const Outcome outcome = tune({words[0], "--precision", "32", "--evaluations", "2", "--search",
                                  "exhaustive", "-m", words[1], "-n", words[2], "-k", words[3]});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(failures(result(words[0] + "_32.json")), Failures());
  }
}

TEST_F(WrongWinner, AnImpossibleSizeIsRefusedAtOnce) {
  const Outcome outcome = tune({"transpose", "--precision", "32", "-m", "2", "-n", "16"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("m == n"));
  EXPECT_TRUE(driver_.calls("build").empty());
}

TEST_F(WrongWinner, SizesForAllFamiliesSkipThoseThatCannotDoThem) {
  const Outcome outcome =
      tune({"--precision", "32", "-m", "2", "-n", "16", "--budget", "1ms", "--json"});
  EXPECT_THAT(outcome.out, HasSubstr("m=2 n=16 does not meet the requirement m == n"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("failed")));
}

TEST_F(WrongWinner, AKernelsOwnGroupLimitIsTheReason) {
  describe_toy(2);
  driver_.add({Fault::kGroupLimit, Moment::kLaunch, toy(1), 64});
  ASSERT_EQ(tune_toy().status, 0);
  EXPECT_EQ(failures(result()), (Failures{{1, "device_limit"}}));
  EXPECT_THAT(content_of(file("toy_32.json")), HasSubstr("allows work-groups of 64, not 128"));
}

TEST_F(WrongWinner, LimitsThatEmptyTheSpaceAreNamed) {
  driver_.pose({.max_item_sizes = {1024, 1, 1}});
  const Outcome outcome = tune({"pad", "--precision", "32"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("work-item limits of 1024x1x1"));
}

}  // namespace
}  // namespace hone::test
