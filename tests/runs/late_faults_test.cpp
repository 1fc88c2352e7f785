#include <fmt/core.h>

#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using Failures = std::map<std::int64_t, std::string>;

// Faults that a check of the first run at the family's own size cannot see.
class LateFaults : public RunTest {
 protected:
  // V=1 is right. V=2 does `faulty`, in a tenth of the time. `runs` is scratch memory of zeros.
  Outcome tune_with(const std::string& faulty, const std::string& more_keys = "",
                    const std::string& count = "n") {
    const auto kernel = [](const std::string& name, const std::string& body) {
      return fmt::format(
          "__kernel void {}(int n, __global float* x, __global float* y, __global float* runs) {{\n"
          "const int i = get_global_id(0);\n{}\n}}\n",
          name, body);
    };
    const std::string right = "y[i] = 2 * x[i];";
    replace_file(folder_ / "toy.cl",
                 kernel("toy", fmt::format("#if V == 1\n{}\n#else\n{}\n#endif", right, faulty)));
    replace_file(folder_ / "plain.cl", kernel("plain", right));
    const auto launches = [](const std::string& name, const std::string& first) {
      return fmt::format(
          R"("launches": [{{"kernel": "{}", "arguments": ["{}", "x", "y", "runs"], "global": ["n"], "local": [64]}}])",
          name, first);
    };
    replace_file(folder_ / "toy.json", "{" + more_keys + launches("toy", count) +
                                           R"(, "version": 1, "name": "toy", "precisions": [32],
      "parameters": {"V": {"values": [1, 2]}}, "sizes": {"n": 65536}, "work": {"bytes": "8 * n"},
      "buffers": {"x": {"elements": "n"}, "y": {"elements": "n", "role": "output"}, "runs": {"elements": "n", "role": "scratch", "fill": "zero"}},
      "kernel_sets": {"mine": {"sources": ["toy.cl"], "constraints": ["n % 64 == 0"]}}, "reference": {"sources": ["plain.cl"], )" +
                                           launches("plain", "n") + "}}");
    driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(1), 900});
    driver_.add({Fault::kFixedTime, Moment::kLaunch, toy(2), 90});
    return tune_toy();
  }

  void expect_caught(const Outcome& outcome, const std::string& status, const std::string& detail) {
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(failures(result()), (Failures{{2, status}}));
    EXPECT_THAT(content_of(file("toy_32.json")), testing::HasSubstr(detail));
  }
};

TEST_F(LateFaults, IdlingAfterTheFirstRun) {
  expect_caught(tune_with("if (runs[i] == 0) y[i] = 2 * x[i];\nruns[i] = 1;"), "wrong_result",
                "runs, in y");
}

TEST_F(LateFaults, OverrunningFromTheFourthRun) {
  expect_caught(tune_with("y[i] = 2 * x[i];\nif (++runs[i] > 3 && i == 0) y[n] = 5;"),
                "out_of_bounds", "past the end");
}

TEST_F(LateFaults, SpoilingTheEndOfAnInput) {
  ASSERT_EQ(tune_with("y[i] = 2 * x[i];\nif (i == n - 1) x[i] *= 1.0000002f;").status, 0);
  EXPECT_EQ(result().winner, Configuration{1});
}

TEST_F(LateFaults, BeingWrongAtASizeTooSlowToTime) {
  expect_caught(tune_with("y[i] = i < 65536 ? 2 * x[i] : 0;", R"("race_sizes": [{"n": 4194304}],)"),
                "wrong_result", "at n=4194304");
}

TEST_F(LateFaults, OneFinalistsFailureCancelsNoRace) {
  const Outcome outcome =
      tune_with("y[i] = i < 65536 ? 2 * x[i] : 0;", R"("race_sizes": [{"n": 65600}],)",
                "n + 0 / (V - 1 + (n == 65536))");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("none of the 2 candidates can win"));
}

}  // namespace
}  // namespace hone::test
