#include <algorithm>

#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

class RaceSizes : public RunTest {
 protected:
  // Every launch takes 50 us. A large V needs more of them at the family's own size, and far fewer
  // at the race size.
  void describe_tradeoff(const std::string& statement = "y[i] = 2 * x[i];") {
    describe_toy(600, statement,
                 R"("race_sizes": [{"n": 8192}],
                    "repeat": "n == 4096 ? 4 + V / 200 : 20 - V / 40",)");
    driver_.pose({.type = CL_DEVICE_TYPE_GPU});
    driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(), 50});
  }

  Result search(Words options = {}) {
    options.insert(options.end(), {"--search", "auto", "--evaluations", "24"});
    const Outcome outcome = tune_toy(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return result();
  }
};

TEST_F(RaceSizes, TheSearchAimsAtAllSizesAndNotOnlyItsOwn) {
  describe_tradeoff();
  const Result tuned = search();
  EXPECT_GE(tuned.winner[0], 560);
  const Measurement& first =
      *std::ranges::find(tuned.measurements, Configuration{1}, &Measurement::values);
  EXPECT_DOUBLE_EQ(first.time_ms, 0.2);
  EXPECT_DOUBLE_EQ(first.time_at(1), 1);
}

TEST_F(RaceSizes, WhoeverNamesASizeGetsTheWinnerForIt) {
  describe_tradeoff();
  const Result tuned = search({"-n", "4096"});
  EXPECT_LT(tuned.winner[0], 200);
  EXPECT_THAT(tuned.measurements,
              testing::Each(testing::Field(&Measurement::problem_ms, testing::IsEmpty())));
}

TEST_F(RaceSizes, AnOverrunAtTheFurtherSizeCostsOnlyItsCandidate) {
  describe_tradeoff("y[i] = 2 * x[i];\n#if V == 1\nif (i == 8191) y[8192] += 1;\n#endif\n");
  EXPECT_EQ(failures(search()), (std::map<std::int64_t, std::string>{{1, "out_of_bounds"}}));
  EXPECT_THAT(content_of(file("toy_32.json")),
              testing::HasSubstr("at n=8192: it wrote past the end"));
}

}  // namespace
}  // namespace hone::test
