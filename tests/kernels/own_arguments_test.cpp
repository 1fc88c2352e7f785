// Arguments, data and builds of a user's kernel. MODE, where there is one, is right at 0.
#include "tests/kernels/own_kernel.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(OwnKernel, TakesEveryKindOfValueAndMemory) {
  describe(R"(
    typedef struct { char a; float2 b; short c; } mixed;
    typedef struct { uchar a, b, c; } three;
    kernel void k(global float* y, ulong mask, char small, int3 v, double d, mixed m, three t,
                  constant short4* table, local float* spare) {
      const bool right[] = {mask == ULONG_MAX, small == -8, v.x == 1 && v.z == 16, d == 0.1,
                            m.a == 1 && m.b.y == 2.5f && m.c == -3, t.a == 1 && t.c == 255,
                            table[1].y == 5 - 10, SCALE / 4 == 0.25};
      for (int i = 0; i < 8; ++i) y[i] = right[i];
    })",
           R"(
    "parameters": {"SCALE": [1.0, 0.5]}, "sizes": {"n": 8},
    "scalars": {"d": {"type": "double", "value": 0.1}},
    "buffers": {"y": {"elements": "n", "role": "output", "expected": 1},
                "table": {"type": "short4", "elements": 2, "fill": {"each": "i - 10"}}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y",
      {"type": "ulong", "value": 18446744073709551615}, {"type": "char", "value": "-n"},
      {"type": "int3", "value": [1, 2, "2 * n"]}, "d",
      {"struct": [{"type": "char", "value": 1}, {"type": "float2", "value": 2.5},
                  {"type": "short", "value": -3}]},
      {"bytes": "01 02 ff"}, "table", {"local_bytes": 16}]}])");
  EXPECT_EQ(outcome(), "ok");
  EXPECT_THAT(outcome({{"SCALE", number_value(0.5)}}), HasSubstr("element 7 is 0, not 1"));
}

TEST_F(OwnKernel, AMismatchNamesTheKernelTheArgumentAndBothTypes) {
  const auto with = [&](const std::string& arguments) {
    describe(R"(
      typedef float real;
      kernel void k(global float* y, float alpha, real beta, read_only image2d_t picture) { y[0] = 1; })",
             R"("parameters": {"P": [0]}, "scalars": {"two": 2},
      "buffers": {"y": {"elements": 1, "role": "output"}, "z": {"type": "int", "elements": 1},
                  "flat": {"type": "float", "image": [2, 2]}},
      "launches": [{"kernel": "k", "global": [1], "arguments": ["y", "two", "two", "flat"]},
                   {"kernel": "k", "global": [1], "arguments": [)" +
                 arguments + "]}]");
    return outcome();
  };
  EXPECT_EQ(with(R"("y", "two", "two", "flat")"), "ok");
  EXPECT_EQ(with(R"("y", 2, "two", "flat")"),
            "compile_error: argument 2 of the kernel k, alpha, has the type float, but the "
            "description gives a value of type int");
  EXPECT_THAT(with(R"("y", "two", 2, "flat")"), HasSubstr("beta, has the type real"));
  EXPECT_THAT(with(R"("z", "two", "two", "flat")"),
              AllOf(HasSubstr("float*"), HasSubstr("z, of int")));
  EXPECT_THAT(with(R"("y", "two", "two", "y")"), HasSubstr("has the type image2d_t"));
  EXPECT_THAT(with(R"("flat", "two", "two", "flat")"), HasSubstr("the 2-D image flat"));
  EXPECT_THAT(with(R"("y", "two")"), HasSubstr("k takes 4 arguments, and the description gives 2"));
}

TEST_F(OwnKernel, ReadsAVolumeThroughASampler) {
  describe(R"(
    kernel void k(read_only image3d_t volume, sampler_t sampler, global float* y) {
      const int z = get_global_id(0);
      y[z] = read_imagef(volume, sampler, (float4)(0.5f, 0.5f, (z + 4) / 4.0f + 0.125f, 0)).x;
    })",
           R"("parameters": {"P": [0]},
    "buffers": {"volume": {"type": "float", "image": [2, 1, 4], "fill": {"each": "i"}},
                "y": {"elements": 4, "role": "output", "expected": {"each": "2 * i + 0.5"}}},
    "launches": [{"kernel": "k", "global": [4], "arguments": ["volume",
      {"sampler": {"normalized": true, "addressing": "repeat", "filter": "linear"}}, "y"]}])");
  EXPECT_EQ(outcome(), "ok");
}

TEST_F(OwnKernel, SetUpAndLengthsFollowTheParameters) {
  describe(R"(
    kernel void spread(global int* x, int stride) { x[get_global_id(0) * stride] = get_global_id(0); }
    kernel void k(global const int* x, global int* y, global int* spare, int stride, int last) {
      y[get_global_id(0)] = x[get_global_id(0) * stride];
      spare[last] = 0;
    })",
           R"("parameters": {"STRIDE": [1, 3], "LAST": [0]},
    "buffers": {"x": {"type": "int", "elements": "8 * STRIDE"},
                "y": {"type": "int", "elements": 8, "role": "output", "expected": {"each": "i"}},
                "spare": {"integers_below": 1, "elements": "STRIDE", "role": "scratch"}},
    "setup": {"launches": [{"kernel": "spread", "arguments": ["x", "STRIDE"], "global": [8]}]},
    "launches": [{"kernel": "k", "global": [8], "arguments": ["x", "y", "spare", "STRIDE", "LAST"]}])");
  EXPECT_EQ(outcome({{"STRIDE", 3}, {"LAST", 2}}), "ok");
  EXPECT_EQ(outcome({{"STRIDE", 1}}), "ok");
  EXPECT_EQ(outcome({{"STRIDE", 1}, {"LAST", 1}}),
            "out_of_bounds: it wrote past the end of the buffer spare");
  EXPECT_THAT(outcome({{"STRIDE", -1}}),
              testing::StartsWith("launch_error: \"STRIDE\" comes to -1"));
}

TEST_F(OwnKernel, ScratchIsFreshAndGuardedAtEachLength) {
  describe(R"(
    kernel void k(global float* y, global int* spare, int last) { y[0] = ++spare[last]; })",
           R"("parameters": {"PARTS": [4], "LAST": [0]},
    "buffers": {"y": {"elements": 1, "role": "output", "expected": 1},
                "spare": {"elements": "PARTS", "role": "scratch", "fill": "zero"}},
    "launches": [{"kernel": "k", "global": ["PARTS > 0"], "arguments": ["y", "spare", "LAST"]}])");
  for (const std::int64_t parts : {4, 4, 100'000, 2}) {
    EXPECT_EQ(outcome({{"PARTS", parts}, {"LAST", parts - 1}}), "ok");
    EXPECT_THAT(outcome({{"PARTS", parts}, {"LAST", parts}}), HasSubstr("past the end"));
  }
  EXPECT_THAT(outcome({{"PARTS", 0}}), testing::StartsWith("launch_error:"));
}

TEST_F(OwnKernel, DefinesAndOptionsReachTheKernelAsWritten) {
  describe(
      R"(
    kernel void k(global float* y) {
      y[0] = sizeof(TYPE) + sizeof(WIDE) + 10 * TWICE + OPTION - SHIFT;
    #if FLAG && defined(EXTRA)
      y[0] += 1000;
    #endif
    })",
      R"("parameters": {"TYPE": ["char", "unsigned short"], "SHIFT": [-3], "FLAG": [false, true]},
    "sizes": {"n": 4}, "build_options": "-DOPTION=100",
    "defines": {"WIDE": "float4", "TWICE": "2 * n", "EXTRA": {"when": "TYPE != 'char'"}},
    "buffers": {"y": {"elements": 1, "role": "output",
                      "expected": {"each": "TYPE == 'char' ? 200 : 201 + 1000 * FLAG"}}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y"]}])");
  const std::int64_t wider = text_value("unsigned short");
  EXPECT_EQ(outcome({{"FLAG", boolean_value(true)}}), "ok");
  EXPECT_EQ(outcome({{"TYPE", wider}}), "ok");
  EXPECT_EQ(outcome({{"TYPE", wider}, {"FLAG", boolean_value(true)}}), "ok");
}

TEST_F(OwnKernel, ErrorsCiteTheUsersFileAndLine) {
  write("parts/a.h",
        "#pragma once\n#include \"b.h\"\nint one() { return ONE; }\n#if MODE == 2\nwrong\n#endif");
  write("parts/b.h", "#ifndef B\n#define B\n#include \"a.h\"\n#define ONE 1\n#endif\n");
  describe(R"(#include "parts/a.h"
    // #include "parts/none.h"
    #if 0
    #include "parts/none.h"
    #include <parts/b.h>
    #endif
    #  include "parts/a.h"  // again
    #if MODE == 1
    #error here
    #endif
    kernel void k(global float* y) { y[0] = one(); })",
           R"("parameters": {"MODE": [0, 1, 2]},
    "buffers": {"y": {"elements": 1, "role": "output", "expected": 1}},
    "launches": [{"kernel": "k", "global": [1], "arguments": ["y"]}])");
  EXPECT_EQ(outcome(), "ok");
  EXPECT_THAT(outcome({{"MODE", 1}}), HasSubstr("k.cl:9:"));
  EXPECT_THAT(outcome({{"MODE", 2}}), HasSubstr("parts/a.h:5:"));
}

TEST_F(OwnKernel, IncludedFilesAndDataCountInTheHashes) {
  const auto hashes = [&](const std::string& header, const std::string& data) {
    write("a.h", header);
    write("x.bin", data);
    describe("#include \"a.h\"\nkernel void k(global uchar* x) { x[0] += 1; }",
             R"("parameters": {"P": [0]},
      "buffers": {"x": {"type": "uchar", "elements": 4, "file": "x.bin", "role": "output"}},
      "launches": [{"kernel": "k", "global": [1], "arguments": ["x"]}])");
    return workload_.source_hash + workload_.description_hash;
  };
  const std::string first = hashes("", "abcd");
  EXPECT_EQ(hashes("", "abcd"), first);
  EXPECT_NE(hashes("#define A", "abcd"), first);
  EXPECT_NE(hashes("", "abcde"), first);
  EXPECT_THAT(outcome(), HasSubstr("x.bin has the wrong length: it holds 5 elements of uchar (5 "
                                   "bytes), and the buffer x needs 4"));
}

}  // namespace
}  // namespace hone::test
