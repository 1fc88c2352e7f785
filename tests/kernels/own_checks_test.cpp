// How a user's kernel is compared. MODE is an argument, so that one compiled program serves all.
#include <fmt/core.h>

#include "base/text.hpp"
#include "tests/kernels/own_kernel.hpp"
#include "tuner/measure/device_rules.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class OwnCheck : public OwnKernel {
 protected:
  // `statement` sets y[i] from x[i], and is right where `mode` is 0.
  void describe_map(const std::string& statement, const std::string& keys_of_y = "",
                    const std::string& keys = "") {
    describe(
        "kernel void k(global float* x, global float* y, int mode) {\n"
        "  const int i = get_global_id(0);\n" +
            statement + "}",
        keys + R"("parameters": {"MODE": [0, 1, 2]},
      "buffers": {"x": {"elements": 65536}, "y": {)" +
            keys_of_y + R"("elements": 64, "role": "output"}},
      "launches": [{"kernel": "k", "global": [64], "arguments": ["x", "y", "MODE"]}])");
  }
  std::string mode(std::int64_t value) { return outcome({{"MODE", value}}); }
  std::vector<std::string> notes() const { return workload_notes(workload_, {}, device_.info); }
};

TEST_F(OwnCheck, TheDefaultServesAsReferenceAndTheResultSaysSo) {
  describe_map("y[i] = x[i] + (mode == 2);");
  EXPECT_EQ(mode(1), "ok");
  EXPECT_THAT(mode(2), HasSubstr("64 of 64 values are wrong"));
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("the default configuration (MODE=0)")));
  EXPECT_THAT(checker_->notes(), testing::IsEmpty());

  describe_map("y[i] = x[i] + (mode == 2);", "", R"("constraints": ["MODE > 0"],)");
  EXPECT_THAT(notes(), ElementsAre("the defaults (MODE=0) break the requirement MODE > 0",
                                   HasSubstr("first allowed configuration (MODE=1)")));
}

TEST_F(OwnCheck, LocalMemoryDoesNotStartAsZeros) {
  describe_map(
      "local float first[1];\nif (mode == 0 && get_local_id(0) == 0) first[0] = x[0] - x[0];\n"
      "barrier(CLK_LOCAL_MEM_FENCE);\ny[i] = x[i] + first[0];");
  EXPECT_EQ(mode(0), "ok");
  // On a busy machine, one of the driver's threads can miss the spoiling.
  std::string verdict = "ok";
  for (int check = 0; check < 20 && verdict == "ok"; ++check) verdict = mode(1);
  EXPECT_THAT(verdict, HasSubstr("values are wrong"));
}

TEST_F(OwnCheck, HeadersThatEachIncludeAllBeforeThemAreReadOnce) {
  std::string includes;
  for (int i = 0; i < 16; ++i) {
    write(fmt::format("h{}.h", i),
          fmt::format("#ifndef H{0}\n#define H{0} 1\n{1}#endif\n", i, includes));
    includes += fmt::format("#include \"h{}.h\"\n", i);
  }
  describe_map("\n#if 0\n#include \"h15.h\"\n#endif\n#include \"h15.h\"\ny[i] = x[i] * H0 * H15;");
  EXPECT_EQ(mode(1), "ok");
}

TEST_F(OwnCheck, AParameterThatNothingNamesIsPointedOut) {
  describe(
      "kernel void k(global float* y) { y[get_global_id(0)] = USED; }",
      R"("parameters": {"USED": [1, 2], "IDLE": [1, 2]}, "buffers": {"y": {"elements": 4, "role": "output"}},
              "launches": [{"kernel": "k", "global": [4], "arguments": ["y"]}])");
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("IDLE changes neither"), HasSubstr("no reference")));
}

TEST_F(OwnCheck, InfinitiesMustMatchAndNanIsExplained) {
  describe_map("y[i] = i % 4 ? x[i] : mode == 1 ? INFINITY : -INFINITY;");
  EXPECT_EQ(mode(2), "ok");
  EXPECT_THAT(mode(1), HasSubstr("element 0 is inf, not -inf"));
  describe_map("y[i] = sqrt(x[i]);");
  EXPECT_THAT(mode(0), AllOf(HasSubstr("not finite in y"), HasSubstr("are NaN"),
                             HasSubstr("inputs (x) are random numbers of either sign")));
}

TEST_F(OwnCheck, TheReferenceMustChangeThePartThatIsCompared) {
  describe_map("if (i < 8) y[i] = 5;", R"("compared": {"from": 8},)");
  EXPECT_THAT(mode(0), HasSubstr("changes no output"));
  describe_map("if (i == 63) y[i] = 5;", R"("compared": {"from": 8},)");
  EXPECT_EQ(mode(0), "ok");
}

TEST_F(OwnCheck, ComparesPartOfABufferWithinItsOwnTolerance) {
  const std::string statement = "y[i] = i < 8 ? 1000 * mode : 1 + 0.01f * mode;";
  describe_map(statement, R"("compared": {"from": 8}, "tolerance": 0.015,)");
  EXPECT_EQ(mode(1), "ok");
  EXPECT_THAT(mode(2), HasSubstr("56 of 56 values are wrong; element 8 is 1.02"));

  describe_map(statement, R"("tolerance": 0.2,)");
  mode(0);
  EXPECT_THAT(checker_->notes(), ElementsAre(HasSubstr("10% too small")));
  describe_map(statement, R"("tolerance": {"absolute": 2},)");
  mode(0);
  EXPECT_THAT(checker_->notes(), ElementsAre(HasSubstr("all zeros would pass")));
}

TEST_F(OwnCheck, AnInputMayChangeOnlyIfTheReferenceChangesIt) {
  describe_map("y[i] = x[i]; if (mode == 1) x[65535 - i] = 0;");
  EXPECT_THAT(mode(1), HasSubstr("wrong_result: it changed the input x"));
  EXPECT_EQ(mode(2), "ok");
  describe_map("y[i] = x[i]; x[i] = 0;");
  EXPECT_EQ(mode(1), "ok");
}

TEST_F(OwnCheck, AReferenceSharesTheDefinesThatItAsksFor) {
  write("r.cl", "kernel void r(global float* y) { y[0] = N + FACTOR + 100 * MODE; }");
  describe("kernel void k(global float* y) { y[0] = N + FACTOR; }", R"(
    "parameters": {"FACTOR": [1, 2], "MODE": [0, 1]}, "sizes": {"n": 4}, "defines": {"N": "n"},
    "buffers": {"y": {"elements": 1, "role": "output"}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y"]}],
    "reference": {"sources": ["r.cl"], "shares_defines": ["FACTOR"],
                  "launches": [{"kernel": "r", "global": [1], "arguments": ["y"]}]})");
  EXPECT_EQ(outcome(), "ok");
  EXPECT_EQ(outcome({{"FACTOR", 2}, {"MODE", 1}}), "ok");
}

TEST_F(OwnCheck, RoundingInHalfPrecisionHidesNoFaultOfALongSum) {
  device_.info.details.extensions += " cl_khr_fp16";
  // It rounds each sum to a half, as a device with half arithmetic does.
  describe(R"(
    kernel void k(int terms, float factor, global const half* a, global const half* x, global half* y) {
      const int row = get_global_id(0);
      vstore_half(0.0f, row, y);
      for (int j = 0; j < terms; ++j) {
        vstore_half(vload_half(row, y) + vload_half(16384 * row + j, a) * vload_half(j, x), row, y);
      }
      vstore_half(factor * vload_half(row, y), row, y);
    }
    kernel void r(global const half* a, global const half* x, global half* y) {
      float sum = 0;
      for (int j = 0; j < 16384; ++j) sum += vload_half(16384 * get_global_id(0) + j, a) * vload_half(j, x);
      vstore_half(sum, get_global_id(0), y);
    })",
           R"("precisions": [16], "parameters": {"TERMS": [16384], "PERCENT": [100]},
    "buffers": {"a": {"elements": "8 * 16384"}, "x": {"elements": 16384}, "y": {"elements": 8, "role": "output"}},
    "launches": [{"kernel": "k", "global": [8],
                  "arguments": ["TERMS", {"type": "float", "value": "PERCENT / 100.0"}, "a", "x", "y"]}],
    "reference": {"launches": [{"kernel": "r", "global": [8], "arguments": ["a", "x", "y"]}],
                  "reduction_length": 16384})");
  EXPECT_EQ(outcome(), "ok");
  EXPECT_THAT(checker_->notes(), testing::IsEmpty());
  for (const NamedValues& fault :
       {NamedValues{{"TERMS", 0}}, {{"TERMS", 8192}}, {{"TERMS", 16383}}, {{"PERCENT", 99}}}) {
    EXPECT_THAT(outcome(fault), testing::StartsWith("wrong_result")) << to_text(fault);
  }
}

}  // namespace
}  // namespace hone::test
