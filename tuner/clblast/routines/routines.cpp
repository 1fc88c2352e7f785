// What each routine computes, and how it is called.

#include <algorithm>
#include <cmath>

#include "tuner/clblast/routines/convolution.hpp"
#include "tuner/clblast/routines/trial.hpp"

namespace hone::blas {
namespace {

constexpr std::size_t kBatches = 2;

// Tiles of rank updates can be thousands long, and a square of several would be slow to compare.
constexpr std::size_t kMaxUpdateOrder = 1031;

Matrix single(Value value) {
  Matrix matrix(1, 1);
  matrix(0, 0) = value;
  return matrix;
}

// The transpose that mirrors the routine's special matrix.
Transpose mirror(const Trial& t) {
  return t.routine.structure == Structure::kHermitian ? Transpose::kConjugate : Transpose::kYes;
}

std::vector<std::size_t> offsets(const Operand& operand) {
  return {operand.offset(0), operand.offset(1)};
}

void scal(Trial& t) {
  Operand& x = t.vector("x", t.n);
  x.expect(t.alpha * x.matrix());
  t.call(1, t.n, t.alpha, x);
}

void copy_or_swap(Trial& t) {
  Operand& x = t.vector("x", t.n);
  Operand& y = t.vector("y", t.n);
  y.expect(x.matrix());
  if (t.routine.name == "swap") x.expect(y.matrix());
  t.call(1, t.n, x, y);
}

void axpy(Trial& t) {
  const bool batched = t.routine.name != "axpy";
  const std::size_t batches = batched ? kBatches : 1;
  const std::vector alphas = {t.alpha, t.beta};
  Operand& x = t.vector("x", t.n, batches);
  Operand& y = t.vector("y", t.n, batches);
  for (std::size_t b = 0; b < batches; ++b) y.expect(alphas[b] * x.matrix(b) + y.matrix(b), b);
  if (!batched) return t.call(2, t.n, t.alpha, x, y);
  t.call(2, t.n, alphas, x.buffer(), offsets(x), x.step(), y.buffer(), offsets(y), y.step(),
         batches);
}

void had(Trial& t) {
  Operand& x = t.vector("x", t.n);
  Operand& y = t.vector("y", t.n);
  Operand& z = t.vector("z", t.n);
  Matrix product = x.matrix();
  const Matrix factors = y.matrix();
  for (std::size_t i = 0; i < t.n; ++i) product(i, 0) *= factors(i, 0);
  z.expect(t.alpha * product + t.beta * z.matrix());
  t.call(2, t.n, t.alpha, x, y, t.beta, z);
}

// Zeroes all but the ends and a random sample, and returns at most how many are left. A sum of
// millions would overflow in half precision, and its rounding would hide a lost term in single.
std::size_t thin_out(Trial& t, Operand& x) {
  const std::size_t terms = t.precision == Precision::kHalf ? 128 : 2048;
  const Matrix all = x.matrix();
  Matrix kept(t.n, 1);
  for (std::size_t term = 0; term < terms; ++term) {
    const std::size_t i = term < 2 ? term * (t.n - 1) : t.random.below(t.n);
    kept(i, 0) = all(i, 0);
  }
  x.assign(kept);
  return std::min(terms, t.n);
}

void dot(Trial& t) {
  Operand& x = t.vector("x", t.n);
  Operand& y = t.vector("y", t.n);
  Operand& result = t.vector("the result", 1);
  const std::size_t terms = thin_out(t, x);
  result.expect(transposed(x.matrix(), mirror(t)) * y.matrix());
  t.call(terms, t.n, result.buffer(), result.offset(), x, y);
}

void sum(Trial& t) {
  Operand& x = t.vector("x", t.n);
  Operand& result = t.vector("the result", 1);
  const std::size_t terms = thin_out(t, x);
  const std::string& name = t.routine.name;
  Value total = 0;
  for (const Value& value : x.matrix().values) {
    if (name == "nrm2") total += std::norm(value);
    if (name == "asum") total += std::abs(value.real()) + std::abs(value.imag());
    if (name == "sum") total += value;
  }
  // For a real result the library may leave the imaginary part as it finds it.
  result.assign(single(0));
  result.expect(single(name == "nrm2" ? std::sqrt(total) : total));
  t.call(terms, t.n, result.buffer(), result.offset(), x);
}

// Before 1.6.0 the position counts the offset and increment, and imaginary parts are ignored. So x
// has no gaps, and the extreme stands out in both parts.
void extreme(Trial& t) {
  t.tight = true;
  Operand& x = t.vector("x", t.n);
  Operand& result = t.add("the position", {.is_index = true});
  Matrix values = x.matrix();
  for (Value& value : values.values) value += Value(3, 3);
  const std::size_t position = t.n - 1 - t.random.below(t.n / 2 + 1);
  values(position, 0) = t.routine.name.ends_with("max") ? Value(5, 5) : Value(1, 1);
  x.assign(values);
  result.expect(single(static_cast<double>(position)));
  t.call(1, t.n, result.buffer(), result.offset(), x);
}

void gemv(Trial& t) {
  const bool band = t.routine.storage == Storage::kBand;
  const Shape shape = {.rows = t.m,
                       .columns = t.n,
                       .layout = t.layout,
                       .below = band ? t.k : t.m,
                       .above = band ? t.k + 2 : t.n,
                       .storage = t.routine.storage};
  Operand& a = t.add("A", shape);
  const Matrix matrix = transposed(a.matrix(), t.a_transpose);
  Operand& x = t.vector("x", matrix.columns);
  Operand& y = t.vector("y", matrix.rows);
  y.expect(t.alpha * (matrix * x.matrix()) + t.beta * y.matrix());
  if (!band)
    return t.call(matrix.columns, t.layout, t.a_transpose, t.m, t.n, t.alpha, a, x, t.beta, y);
  t.call(matrix.columns, t.layout, t.a_transpose, t.m, t.n, shape.below, shape.above, t.alpha, a, x,
         t.beta, y);
}

void symv(Trial& t) {
  Operand& a = t.special("A", t.n);
  Operand& x = t.vector("x", t.n);
  Operand& y = t.vector("y", t.n);
  y.expect(t.alpha * (a.matrix() * x.matrix()) + t.beta * y.matrix());
  if (t.routine.storage == Storage::kBand) {
    return t.call(t.n, t.layout, t.triangle, t.n, t.k, t.alpha, a, x, t.beta, y);
  }
  if (t.routine.storage == Storage::kPacked)
    return t.call(t.n, t.layout, t.triangle, t.n, t.alpha, a.buffer(), a.offset(), x, t.beta, y);
  t.call(t.n, t.layout, t.triangle, t.n, t.alpha, a, x, t.beta, y);
}

// With a heavy diagonal, solving is about as accurate as multiplying.
void make_solvable(Operand& a) {
  Matrix matrix = a.matrix();
  matrix = 0.25 / std::sqrt(static_cast<double>(matrix.rows)) * matrix;
  for (std::size_t i = 0; i < matrix.rows; ++i) matrix(i, i) += 1.5;
  a.assign(matrix);
}

// The routine turns `operand` into `product`, or the other way if it solves.
void expect_in_place(Operand& operand, const Matrix& product, bool solves) {
  operand.expect(solves ? operand.matrix() : product);
  if (solves) operand.assign(product);
}

void trmv(Trial& t) {
  const bool solves = t.routine.name == "trsv";
  Operand& a = t.special("A", t.n);
  Operand& x = t.vector("x", t.n);
  if (solves) make_solvable(a);
  expect_in_place(x, transposed(a.matrix(), t.a_transpose) * x.matrix(), solves);
  if (t.routine.storage == Storage::kBand) {
    return t.call(t.n, t.layout, t.triangle, t.a_transpose, t.diagonal, t.n, t.k, a, x);
  }
  if (t.routine.storage == Storage::kPacked)
    return t.call(t.n, t.layout, t.triangle, t.a_transpose, t.diagonal, t.n, a.buffer(), a.offset(),
                  x);
  t.call(t.n, t.layout, t.triangle, t.a_transpose, t.diagonal, t.n, a, x);
}

void ger(Trial& t) {
  Operand& x = t.vector("x", t.m);
  Operand& y = t.vector("y", t.n);
  Operand& a = t.general("A", t.m, t.n);
  a.expect(t.alpha * x.matrix() * transposed(y.matrix(), mirror(t)) + a.matrix());
  t.call(2, t.layout, t.m, t.n, t.alpha, x, y, a);
}

void syr(Trial& t) {
  t.n = std::min(t.n, kMaxUpdateOrder);
  Operand& x = t.vector("x", t.n);
  Operand& a = t.special("A", t.n);
  a.expect(t.alpha.real() * x.matrix() * transposed(x.matrix(), mirror(t)) + a.matrix());
  if (t.routine.storage == Storage::kPacked)
    return t.call(2, t.layout, t.triangle, t.n, t.alpha.real(), x, a.buffer(), a.offset());
  t.call(2, t.layout, t.triangle, t.n, t.alpha.real(), x, a);
}

void syr2(Trial& t) {
  t.n = std::min(t.n, kMaxUpdateOrder);
  Operand& x = t.vector("x", t.n);
  Operand& y = t.vector("y", t.n);
  Operand& a = t.special("A", t.n);
  const Matrix half = t.alpha * x.matrix() * transposed(y.matrix(), mirror(t));
  a.expect(transposed(half, mirror(t)) + half + a.matrix());
  if (t.routine.storage == Storage::kPacked)
    return t.call(3, t.layout, t.triangle, t.n, t.alpha, x, y, a.buffer(), a.offset());
  t.call(3, t.layout, t.triangle, t.n, t.alpha, x, y, a);
}

void gemm(Trial& t) {
  const bool listed = t.routine.name == "gemmBatched";
  const std::size_t batches = t.routine.name == "gemm" ? 1 : kBatches;
  const std::vector alphas = {t.alpha, listed ? t.beta : t.alpha};
  const std::vector betas = {t.beta, listed ? t.alpha : t.beta};
  Operand& a = t.general("A", t.m, t.k, t.a_transpose, batches);
  Operand& b = t.general("B", t.k, t.n, t.b_transpose, batches);
  Operand& c = t.general("C", t.m, t.n, Transpose::kNo, batches);
  for (std::size_t i = 0; i < batches; ++i) {
    const Matrix left = alphas[i] * transposed(a.matrix(i), t.a_transpose);
    c.expect(left * transposed(b.matrix(i), t.b_transpose) + betas[i] * c.matrix(i), i);
  }
  const auto call = [&](const auto&... rest) {
    t.call(t.k, t.layout, t.a_transpose, t.b_transpose, t.m, t.n, t.k, rest...);
  };
  if (batches == 1) return call(t.alpha, a, b, t.beta, c);
  if (!listed) return call(t.alpha, a, a.stride(), b, b.stride(), t.beta, c, c.stride(), batches);
  call(alphas, a.buffer(), offsets(a), a.step(), b.buffer(), offsets(b), b.step(), betas,
       c.buffer(), offsets(c), c.step(), batches);
}

void syrk(Trial& t) {
  const bool hermitian = t.routine.structure == Structure::kHermitian;
  const bool two = t.routine.name.ends_with("2k");
  if (t.a_transpose != Transpose::kNo) t.a_transpose = mirror(t);
  Operand& a = t.general("A", t.n, t.k, t.a_transpose);
  Operand& b = two ? t.general("B", t.n, t.k, t.a_transpose) : a;
  Operand& c = t.special("C", t.n);
  const Value alpha = hermitian && !two ? t.alpha.real() : t.alpha;
  const Value beta = hermitian ? t.beta.real() : t.beta;
  Matrix product = alpha * transposed(a.matrix(), t.a_transpose) *
                   transposed(transposed(b.matrix(), t.a_transpose), mirror(t));
  if (two) product = transposed(product, mirror(t)) + product;
  c.expect(beta * c.matrix() + product);
  const auto call = [&](const auto&... rest) {
    t.call(two ? 2 * t.k : t.k, t.layout, t.triangle, t.a_transpose, t.n, t.k, rest..., c);
  };
  if (two) return hermitian ? call(alpha, a, b, beta.real()) : call(alpha, a, b, beta);
  return hermitian ? call(alpha.real(), a, beta.real()) : call(alpha, a, beta);
}

// SYMM, HEMM, TRMM and TRSM, with the special matrix k by k on either side.
void sided(Trial& t) {
  const bool left = t.side == Side::kLeft;
  const bool solves = t.routine.name == "trsm";
  (left ? t.m : t.n) = t.k;
  Operand& a = t.special("A", t.k);
  Operand& b = t.general("B", t.m, t.n);
  if (solves) make_solvable(a);
  const Matrix factor = (solves ? 1.0 / t.alpha : t.alpha) * transposed(a.matrix(), t.a_transpose);
  const Matrix product = left ? factor * b.matrix() : b.matrix() * factor;
  if (t.routine.structure == Structure::kTriangular) {
    expect_in_place(b, product, solves);
    return t.call(t.k, t.layout, t.side, t.triangle, t.a_transpose, t.diagonal, t.m, t.n, t.alpha,
                  a, b);
  }
  Operand& c = t.general("C", t.m, t.n);
  c.expect(t.beta * c.matrix() + product);
  t.call(t.k, t.layout, t.side, t.triangle, t.m, t.n, t.alpha, a, b, t.beta, c);
}

void omatcopy(Trial& t) {
  Operand& a = t.general("A", t.m, t.n);
  Operand& b = t.general("B", t.m, t.n, t.a_transpose);
  b.expect(t.alpha * transposed(a.matrix(), t.a_transpose));
  t.call(1, t.layout, t.a_transpose, t.m, t.n, t.alpha, a, b);
}

}  // namespace

const std::vector<Routine>& routines() {
  using enum Routine::Precisions;
  using enum Storage;
  using enum Structure;
  static const std::vector<Routine> kRoutines = {
      {"scal", scal, "n"},
      {"copy", copy_or_swap, "n"},
      {"swap", copy_or_swap, "n"},
      {"axpy", axpy, "n"},
      // In half precision the library gets this wrong with any row, and gemmBatched too.
      {"axpyBatched", axpy, "n", kNotHalf},
      {"had", had, "n"},
      {"dot", dot, "n", kReal},
      {"dotu", dot, "n", kComplex},
      {"dotc", dot, "n", kComplex, kHermitian},
      {"nrm2", sum, "n"},
      {"asum", sum, "n"},
      {"sum", sum, "n"},
      {"amax", extreme, "n"},
      {"amin", extreme, "n"},
      {"max", extreme, "n"},
      {"min", extreme, "n"},
      {"gemv", gemv, "mnLA"},
      {"gbmv", gemv, "mnkLA", kAll, kGeneral, kBand},
      {"symv", symv, "nLU", kReal, kSymmetric},
      {"sbmv", symv, "nkLU", kReal, kSymmetric, kBand},
      {"spmv", symv, "nLU", kReal, kSymmetric, kPacked},
      {"hemv", symv, "nLU", kComplex, kHermitian},
      {"hbmv", symv, "nkLU", kComplex, kHermitian, kBand},
      {"hpmv", symv, "nLU", kComplex, kHermitian, kPacked},
      {"trmv", trmv, "nLUAD", kAll, kTriangular},
      {"tbmv", trmv, "nkLUAD", kAll, kTriangular, kBand},
      {"tpmv", trmv, "nLUAD", kAll, kTriangular, kPacked},
      {"trsv", trmv, "nLUAD", kNotHalf, kTriangular},
      {"ger", ger, "mnL", kReal},
      {"geru", ger, "mnL", kComplex},
      {"gerc", ger, "mnL", kComplex, kHermitian},
      {"syr", syr, "nLU", kReal, kSymmetric},
      {"spr", syr, "nLU", kReal, kSymmetric, kPacked},
      {"her", syr, "nLU", kComplex, kHermitian},
      {"hpr", syr, "nLU", kComplex, kHermitian, kPacked},
      {"syr2", syr2, "nLU", kReal, kSymmetric},
      {"spr2", syr2, "nLU", kReal, kSymmetric, kPacked},
      {"her2", syr2, "nLU", kComplex, kHermitian},
      {"hpr2", syr2, "nLU", kComplex, kHermitian, kPacked},
      {"gemm", gemm, "mnkLAB"},
      {"gemmBatched", gemm, "mnkLAB", kNotHalf},
      {"gemmStridedBatched", gemm, "mnkLAB"},
      {"syrk", syrk, "nkLUT", kAll, kSymmetric},
      {"syr2k", syrk, "nkLUT", kAll, kSymmetric},
      {"herk", syrk, "nkLUT", kComplex, kHermitian},
      {"her2k", syrk, "nkLUT", kComplex, kHermitian},
      {"symm", sided, "mnLSU", kAll, kSymmetric},
      {"hemm", sided, "mnLSU", kComplex, kHermitian},
      {"trmm", sided, "mnLSUAD", kAll, kTriangular},
      {"trsm", sided, "mnLSUAD", kNotHalf, kTriangular},
      {"omatcopy", omatcopy, "mnLA"},
      {"im2col", im2col, "mnF"},
      {"col2im", col2im, "mnF"},
      {"convgemm", convgemm, "mnkF", kReal},
  };
  return kRoutines;
}

}  // namespace hone::blas
