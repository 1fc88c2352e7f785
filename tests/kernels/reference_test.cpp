// The references against CBLAS, or a host loop where BLAS lacks the operation. Real data goes
// through the complex routines too, with imaginary parts of zero.
#include <cblas.h>

#include "tests/kernels/convolution.hpp"
#include "tests/kernels/trial.hpp"

namespace hone::test {
namespace {

class ReferenceKernel : public testing::TestWithParam<Precision> {
 protected:
  static void expect_output(Trial& trial, const std::string& name, const Numbers& expected) {
    trial.run_reference();
    EXPECT_TRUE(agree(trial.read(name), expected));
  }
};

TEST_P(ReferenceKernel, CopiesScale) {
  for (const char* family : {"copy", "pad"}) {
    Trial trial(family, GetParam(), {{"m", 24}, {"n", 8}});
    const Number alpha = trial.scalar("alpha");
    Numbers expected = trial.read("src");
    cblas_zscal(24 * 8, &alpha, expected.data(), 1);
    expect_output(trial, "dest", expected);
  }
}

// The two transposes share their reference.
TEST_P(ReferenceKernel, TransposeTurnsLinesIntoColumns) {
  Trial trial("padtranspose", GetParam(), {{"m", 5}, {"n", 7}});
  const Number alpha = trial.scalar("alpha");
  const Numbers src = trial.read("src");
  Numbers expected(src.size());
  for (std::size_t i = 0; i < 7; ++i) cblas_zaxpy(5, &alpha, &src[i * 5], 1, &expected[i], 7);
  expect_output(trial, "dest", expected);
}

TEST_P(ReferenceKernel, Axpy) {
  Trial trial("xaxpy", GetParam(), {{"n", 192}});
  const Number alpha = trial.scalar("alpha");
  Numbers y = trial.read("y");
  cblas_zaxpy(192, &alpha, trial.read("x").data(), 1, y.data(), 1);
  expect_output(trial, "y", y);
}

TEST_P(ReferenceKernel, Dot) {
  Trial trial("xdot", GetParam(), {{"n", 5001}});
  Number result;
  cblas_zdotu_sub(5001, trial.read("x").data(), 1, trial.read("y").data(), 1, &result);
  expect_output(trial, "result", {result});
}

TEST_P(ReferenceKernel, Ger) {
  Trial trial("xger", GetParam(), {{"m", 5}, {"n", 7}});
  const Number alpha = trial.scalar("alpha");
  Numbers a = trial.read("a");
  cblas_zgeru(CblasColMajor, 5, 7, &alpha, trial.read("x").data(), 1, trial.read("y").data(), 1,
              a.data(), 5);
  expect_output(trial, "a", a);
}

TEST_P(ReferenceKernel, Gemv) {
  for (const std::string family : {"xgemv", "xgemv_fast", "xgemv_fast_rot"}) {
    const bool rotated = family == "xgemv_fast_rot";
    Trial trial(family, GetParam(), {{"m", 32}, {"n", 96}});
    const Number alpha = trial.scalar("alpha");
    const Number beta = trial.scalar("beta");
    Numbers y = trial.read("y");
    cblas_zgemv(rotated ? CblasRowMajor : CblasColMajor, CblasNoTrans, 32, 96, &alpha,
                trial.read("a").data(), rotated ? 96 : 32, trial.read("x").data(), 1, &beta,
                y.data(), 1);
    expect_output(trial, "y", y);
  }
}

TEST_P(ReferenceKernel, GemmWithColumnMajorC) {
  Trial trial("xgemm", GetParam(), {{"m", 32}, {"n", 64}, {"k", 16}});
  const Number alpha = trial.scalar("alpha");
  const Number beta = trial.scalar("beta");
  Numbers c = trial.read("c");
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasTrans, 32, 64, 16, &alpha, trial.read("a").data(),
              32, trial.read("b").data(), 64, &beta, c.data(), 32);
  expect_output(trial, "c", c);
}

TEST_P(ReferenceKernel, GemmInRowMajorOrder) {
  for (const char* family : {"xgemm", "xgemm_direct", "gemm_routine"}) {
    Trial trial(family, GetParam(),
                {{"m", 32}, {"n", 64}, {"k", 5}, {"GEMMK", 1}, {"KWG", 1}, {"KWI", 1}});
    const Number alpha = trial.scalar("alpha");
    const Number beta = trial.scalar("beta");
    Numbers c = trial.read("c");
    cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 32, 64, 5, &alpha,
                trial.read("a").data(), 5, trial.read("b").data(), 64, &beta, c.data(), 64);
    expect_output(trial, "c", c);
  }
}

TEST_P(ReferenceKernel, Trsv) {
  Trial trial("trsv_routine", GetParam(), {{"n", 37}});
  Numbers x = trial.read("x");
  cblas_ztrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, 37, trial.read("a").data(), 37,
              x.data(), 1);
  expect_output(trial, "x", x);
}

// Three pages in two blocks of 64. Only 6 rows of the last page's lower half lie within src.
TEST_P(ReferenceKernel, InvertMultipliesQuarters) {
  Trial trial("invert", GetParam(), {{"n", 86}, {"m", 64}});
  const Numbers src = trial.read("src");
  Numbers dest = trial.read("dest");
  const Number one = 1;
  const Number zero = 0;
  const std::size_t corners[] = {0, 2080, 4096};
  for (std::size_t page = 0; page < 3; ++page) {
    Number* quarter = &dest[corners[page] + 16];
    for (std::size_t j = 0; j < 16; ++j) std::fill_n(quarter + j * 64, 16, zero);
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, page == 2 ? 6 : 16, 16, 16, &one,
                &src[page * 32 * 87 + 16], 86, &dest[corners[page]], 64, &zero, quarter, 64);
  }
  expect_output(trial, "dest", dest);
}

INSTANTIATE_TEST_SUITE_P(RealAndComplex, ReferenceKernel,
                         testing::Values(Precision::kDouble, Precision::kComplexDouble),
                         [](const auto& test) { return std::to_string(number_of(test.param)); });

TEST(ConvolutionReference, MatchesAHostLoop) {
  Trial trial("xconvgemm", Precision::kDouble, kSmallConvolution);
  const Numbers expected = convolve(trial.read("images"), trial.read("weights"), {});
  trial.run_reference();
  EXPECT_TRUE(agree(trial.read("result"), expected));
}

}  // namespace
}  // namespace hone::test
