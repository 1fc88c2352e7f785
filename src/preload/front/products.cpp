// CLBlast's matrix products: each is brought into column-major form, offered to the server, and
// counted.
#include <climits>
#include <type_traits>
#include <utility>

#include "preload/front/entry_points.hpp"

#define HONE_SHAPE Layout, Transpose, Transpose, size_t, size_t, size_t

// In C the last parameter is a pointer, which is passed as a reference is.
HONE_ENTRY_POINTS(HONE_ALL, pass, GemmTempBufferSize, GemmTempBufferSize, HONE_SHAPE, size_t,
                  size_t, size_t, size_t, size_t, size_t, cl_command_queue*, size_t&)

namespace hone::preload {
namespace {

using clblast::Layout;
using clblast::StatusCode;
using clblast::Transpose;
using database::Precision;

// T as the C++ interface has it.
template <typename T>
using Element =
    std::conditional_t<std::is_same_v<T, cl_float2>, std::complex<float>,
                       std::conditional_t<std::is_same_v<T, cl_double2>, std::complex<double>, T>>;

template <typename T>
constexpr Precision precision_of() {
  if (std::is_same_v<T, cl_half>) return Precision::kHalf;
  if (std::is_same_v<T, float>) return Precision::kSingle;
  if (std::is_same_v<T, double>) return Precision::kDouble;
  return sizeof(T) == sizeof(cl_float2) ? Precision::kComplexSingle : Precision::kComplexDouble;
}

// The first arguments of every product.
struct Form {
  Layout layout;
  Transpose transpose_a;
  Transpose transpose_b;
  size_t m, n, k;
};

// Its shape stays empty for a call that only the library can judge.
template <typename T>
Product column_major(const Form& form, size_t batch, Matrix a, Matrix b, Matrix c, const T* alphas,
                     const T* betas, cl_command_queue* queue, cl_event* event) {
  const auto [layout, ta, tb, m, n, k] = form;
  if (queue == nullptr || *queue == nullptr) return {};
  if (layout != Layout::kRowMajor && layout != Layout::kColMajor) return {};
  for (const Transpose transpose : {ta, tb}) {
    if (transpose < Transpose::kNo || transpose > Transpose::kConjugate) return {};
  }
  for (const size_t size : {m, n, k, batch, a.ld, b.ld, c.ld}) {
    if (size == 0 || size > INT_MAX) return {};
  }
  const auto code = [](Transpose transpose) {
    if (transpose == Transpose::kNo) return 0;
    return transpose == Transpose::kConjugate && !std::is_arithmetic_v<T> ? 2 : 1;
  };
  const auto size = [](size_t value) { return static_cast<std::int64_t>(value); };
  Shape shape{precision_of<T>(), size(m), size(n), size(k), size(batch), code(ta), code(tb)};
  if (layout == Layout::kRowMajor) {
    // A row-major matrix is its transpose in column-major order, and (AB)' is B'A'.
    std::swap(a, b);
    std::swap(shape.m, shape.n);
    std::swap(shape.transpose_a, shape.transpose_b);
    shape.row_major = true;
  }
  return {shape, a, b, c, alphas, betas, false, *queue, event};
}

// The other arguments of a plain product, of a strided batch, and of a batch with lists.
template <typename T>
Product product_of(const Form& form, const T& alpha, cl_mem a, const size_t& a_offset, size_t lda,
                   cl_mem b, const size_t& b_offset, size_t ldb, const T& beta, cl_mem c,
                   const size_t& c_offset, size_t ldc, cl_command_queue* queue, cl_event* event,
                   cl_mem temporary = nullptr) {
  Product product = column_major(form, 1, {a, &a_offset, lda, 1}, {b, &b_offset, ldb, 1},
                                 {c, &c_offset, ldc, 1}, &alpha, &beta, queue, event);
  product.temporary = temporary;
  if (temporary == nullptr || product.shape.m == 0) return product;
  const StatusCode status = clblast::GemmTempBufferSize<Element<T>>(
      form.layout, form.transpose_a, form.transpose_b, form.m, form.n, form.k, a_offset, lda,
      b_offset, ldb, c_offset, ldc, queue, product.temporary_bytes);
  if (status != StatusCode::kSuccess) product.temporary_bytes = SIZE_MAX;
  return product;
}

template <typename T>
Product product_of(const Form& form, const T& alpha, cl_mem a, const size_t& a_offset, size_t lda,
                   size_t a_stride, cl_mem b, const size_t& b_offset, size_t ldb, size_t b_stride,
                   const T& beta, cl_mem c, const size_t& c_offset, size_t ldc, size_t c_stride,
                   size_t batch, cl_command_queue* queue, cl_event* event) {
  return column_major(form, batch, {a, &a_offset, lda, a_stride}, {b, &b_offset, ldb, b_stride},
                      {c, &c_offset, ldc, c_stride}, &alpha, &beta, queue, event);
}

template <typename T>
Product product_of(const Form& form, const T* alphas, cl_mem a, const size_t* a_offsets, size_t lda,
                   cl_mem b, const size_t* b_offsets, size_t ldb, const T* betas, cl_mem c,
                   const size_t* c_offsets, size_t ldc, size_t batch, cl_command_queue* queue,
                   cl_event* event) {
  Product product = column_major(form, batch, {a, a_offsets, lda, 0}, {b, b_offsets, ldb, 0},
                                 {c, c_offsets, ldc, 0}, alphas, betas, queue, event);
  product.has_lists = true;
  return product;
}

template <auto* Own, typename... Rest>
StatusCode multiply(const Site& site, Layout layout, Transpose ta, Transpose tb, size_t m, size_t n,
                    size_t k, Rest&... rest) {
  const EntryOf<Own> entry(site, rest...);
  const auto library = [&] { return entry.call_library(layout, ta, tb, m, n, k, rest...); };
  if (entry.log == nullptr && entry.server == nullptr) return library();
  Product product = product_of({layout, ta, tb, m, n, k}, rest...);
  int served_status = 0;
  const Outcome outcome = entry.server != nullptr && product.shape.m > 0
                              ? entry.server->serve(product, served_status)
                              : Outcome::kNotPossible;
  const StatusCode status = outcome == Outcome::kServed ? StatusCode{served_status} : library();
  if (entry.log == nullptr) return status;
  if (status != StatusCode::kSuccess) {
    ++entry.log->failed_products;
    product = {};
  }
  const auto ld = [](const Matrix& matrix) { return static_cast<std::int64_t>(matrix.ld); };
  entry.log->count(site.routine, product.shape, {ld(product.a), ld(product.b), ld(product.c)},
                   outcome);
  return status;
}

}  // namespace
}  // namespace hone::preload

#define HONE_PLAIN HONE_SHAPE, T, HONE_STEP, HONE_STEP, T, HONE_STEP, HONE_QUEUE
#define HONE_STRIDE HONE_STEP, size_t
#define HONE_LIST cl_mem, const size_t*, size_t

HONE_TEMPLATE(HONE_ALL, multiply, Gemm, gemm, HONE_PLAIN, cl_mem)
HONE_ALL(HONE_C_FUNCTION, multiply, gemm, HONE_PLAIN)
HONE_ALL(HONE_C_FUNCTION, multiply, gemmWithTempBuffer, HONE_PLAIN, cl_mem)
HONE_ENTRY_POINTS(HONE_ALL, multiply, GemmStridedBatched, gemmStridedBatched, HONE_SHAPE, T,
                  HONE_STRIDE, HONE_STRIDE, T, HONE_STRIDE, size_t, HONE_QUEUE)
HONE_ENTRY_POINTS(HONE_ALL, multiply, GemmBatched, gemmBatched, HONE_SHAPE, const T*, HONE_LIST,
                  HONE_LIST, const T*, HONE_LIST, size_t, HONE_QUEUE)
