// The arguments that tuning never varies: offsets, increments, leading dimensions, conjugation.
// The sizes given to a Trial only make its buffers and launch large enough.
#include <cblas.h>

#include "tests/kernels/convolution.hpp"
#include "tests/kernels/trial.hpp"

namespace hone::test {
namespace {

constexpr Precision kComplex = Precision::kComplexDouble;
constexpr Number kAlpha{1.5, -0.5};
constexpr Number kBeta{-0.25, 2};

Numbers conjugated(Numbers numbers) {
  for (Number& number : numbers) number = std::conj(number);
  return numbers;
}

TEST(KernelArguments, PadsConjugateAndFillWithZeros) {
  for (const bool turn : {false, true}) {
    Trial trial(turn ? "padtranspose" : "pad", kComplex, {{"m", 20}, {"n", 20}});
    const Numbers src = conjugated(trial.read("src"));
    Numbers dest = trial.read("dest");
    for (std::size_t j = 0; j < 13; ++j) {
      for (std::size_t i = 0; i < 12; ++i) {
        const std::size_t along = turn ? j : i;
        const std::size_t line = turn ? i : j;
        dest[5 + j * 15 + i] = along < 9 && line < 10 ? kAlpha * src[3 + line * 11 + along] : 0;
      }
    }
    trial.launch(
        0, {9, 10, 11, 3, trial.buffer("src"), 12, 13, 15, 5, trial.buffer("dest"), kAlpha, 1});
    EXPECT_TRUE(agree(trial.read("dest"), dest)) << turn;
  }
}

TEST(KernelArguments, Dot) {
  Trial trial("xdot", kComplex, {{"n", 60000}});
  Numbers y = trial.read("y");
  cblas_zdotc_sub(17001, &trial.read("x")[3], 2, &y[5], 3, &y[4]);
  trial.launch(0,
               {17001, trial.buffer("x"), 3, 2, trial.buffer("y"), 5, 3, trial.buffer("parts"), 1});
  trial.launch(1, {trial.buffer("parts"), trial.buffer("y"), 4});
  EXPECT_TRUE(agree(trial.read("y"), y));
}

TEST(KernelArguments, Ger) {
  Trial trial("xger", kComplex, {{"m", 50}, {"n", 50}, {"WPT", 2}});
  Numbers a = trial.read("a");
  cblas_zgeru(CblasColMajor, 19, 11, &kAlpha, &trial.read("x")[1], 2, &trial.read("y")[4], 3, &a[7],
              23);
  trial.launch(0, {19, 11, kAlpha, trial.buffer("x"), 1, 2, trial.buffer("y"), 4, 3,
                   trial.buffer("a"), 7, 23, 0});
  EXPECT_TRUE(agree(trial.read("a"), a));
}

void expect_gemv(const std::string& family, int m, int n, int rotated) {
  Trial trial(family, kComplex, {{"m", 256}, {"n", 256}, {"VW2", 2}, {"WPT2", 2}, {"VW3", 2}});
  Numbers y = trial.read("y");
  cblas_zgemv(rotated != 0 ? CblasRowMajor : CblasColMajor, CblasNoTrans, m, n, &kAlpha,
              &conjugated(trial.read("a"))[6], 100, &trial.read("x")[1], 2, &kBeta, &y[5], 3);
  trial.launch(0,
               {m, n, kAlpha, kBeta, rotated, trial.buffer("a"), 6, 100, trial.buffer("x"), 1, 2,
                trial.buffer("y"), 5, 3, 1, 0, 0, 0},
               {family == "xgemv_fast" ? 32U : 64U});
  EXPECT_TRUE(agree(trial.read("y"), y)) << family << ", rotated " << rotated;
}

TEST(KernelArguments, Gemv) {
  expect_gemv("xgemv", 41, 77, 0);
  expect_gemv("xgemv", 41, 77, 1);
  expect_gemv("xgemv_fast", 64, 96, 0);
  expect_gemv("xgemv_fast_rot", 64, 96, 1);
}

TEST(KernelArguments, GemmOffsetsCountVectors) {
  for (const int gemmk : {0, 1}) {
    Trial trial("xgemm", kComplex,
                {{"m", 64},
                 {"n", 64},
                 {"k", 64},
                 {"GEMMK", gemmk},
                 {"KWG", gemmk == 0 ? 16 : 1},
                 {"KWI", 1},
                 {"KREG", gemmk == 0 ? 1 : 4},
                 {"VWM", 2},
                 {"VWN", 4}});
    Numbers c = trial.read("c");
    cblas_zgemm(gemmk == 0 ? CblasColMajor : CblasRowMajor, CblasNoTrans,
                gemmk == 0 ? CblasTrans : CblasNoTrans, 32, 32, 32, &kAlpha, trial.read("a").data(),
                32, &trial.read("b")[12], 32, &kBeta, &c[10], 32);
    trial.launch(
        0,
        {32, 32, 32, kAlpha, kBeta, trial.buffer("a"), trial.buffer("b"), trial.buffer("c"), 3, 5},
        {8, 8});
    EXPECT_TRUE(agree(trial.read("c"), c)) << gemmk;
  }
}

TEST(KernelArguments, DirectGemmIntoColumnMajorC) {
  Trial trial("xgemm_direct", kComplex,
              {{"m", 48}, {"n", 48}, {"k", 48}, {"VWMD", 2}, {"VWND", 2}});
  Numbers c = trial.read("c");
  cblas_zgemm(CblasColMajor, CblasConjTrans, CblasConjTrans, 35, 19, 37, &kAlpha,
              &trial.read("a")[3], 40, &trial.read("b")[4], 22, &kBeta, &c[5], 39);
  trial.launch(0, {35, 19, 37, kAlpha, kBeta, trial.buffer("a"), 3, 40, trial.buffer("b"), 4, 22,
                   trial.buffer("c"), 5, 39, 0, 1, 1});
  EXPECT_TRUE(agree(trial.read("c"), c));
}

TEST(KernelArguments, BetaOfZeroDiscardsWhatTheOutputHeld) {
  const Number nan = std::numeric_limits<double>::quiet_NaN();
  const auto expect_overwritten = [&](const std::string& family, const std::string& output,
                                      const auto& arguments) {
    Trial trial(family, kComplex, {{"m", 32}, {"n", 32}, {"k", 32}});
    trial.launch(0, arguments(trial, nan));
    ASSERT_TRUE(std::isnan(trial.read(output)[0].real())) << family;
    trial.launch(0, arguments(trial, Number{}));
    for (const Number& number : trial.read(output))
      ASSERT_FALSE(std::isnan(number.real())) << family;
  };
  using Arguments = std::vector<PlannedArgument>;
  expect_overwritten("xgemm", "c", [](const Trial& trial, Number beta) -> Arguments {
    return {32, 32, 32, kAlpha, beta, trial.buffer("a"), trial.buffer("b"), trial.buffer("c"),
            0,  0};
  });
  expect_overwritten("xgemm_direct", "c", [](const Trial& trial, Number beta) -> Arguments {
    return {32,     32,   32,
            kAlpha, beta, trial.buffer("a"),
            0,      32,   trial.buffer("b"),
            0,      32,   trial.buffer("c"),
            0,      32,   1,
            0,      0};
  });
  expect_overwritten("xgemv", "y", [](const Trial& trial, Number beta) -> Arguments {
    return {32,   32, kAlpha,
            beta, 0,  trial.buffer("a"),
            0,    32, trial.buffer("x"),
            0,    1,  trial.buffer("y"),
            0,    1,  0,
            0,    0,  0};
  });
}

TEST(KernelArguments, ConvolutionPadsStridesAndDilates) {
  Trial trial("xconvgemm", Precision::kDouble, kSmallConvolution);
  Numbers images = trial.read("images");
  Numbers weights = trial.read("weights");
  images.erase(images.begin(), images.begin() + 11);
  weights.erase(weights.begin(), weights.begin() + 7);
  const Numbers outputs = convolve(images, weights, {1, 4, {4, 1, 2, 3}, {3, 2, 3, 2}});
  Numbers result = trial.read("result");
  std::copy(outputs.begin(), outputs.end(), result.begin() + 5);
  trial.launch(0,
               {12,
                4,
                18,
                trial.buffer("weights"),
                7,
                trial.buffer("result"),
                5,
                48,
                trial.buffer("images"),
                11,
                9,
                8,
                3,
                2,
                3,
                1,
                2,
                2,
                3,
                3,
                2,
                4,
                3},
               {8, 8, 1});
  EXPECT_TRUE(agree(trial.read("result"), result));
}

TEST(KernelArguments, Invert) {
  Trial trial("invert", kComplex, {{"n", 64}, {"m", 32}});
  Numbers dest = trial.read("dest");
  const Number one = 1;
  const Number zero = 0;
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 16, 16, 16, &one,
              &trial.read("src")[9 + 16], 45, dest.data(), 32, &zero, &dest[16], 32);
  trial.launch(0, {32, trial.buffer("src"), 9, 45, trial.buffer("dest"), 16, 1, 32}, {4, 4});
  EXPECT_TRUE(agree(trial.read("dest"), dest));
}

}  // namespace
}  // namespace hone::test
