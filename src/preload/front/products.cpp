// CLBlast's matrix products: each is brought into column-major form, offered to the server, and
// counted.
#include <climits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "preload/front/entry_points.hpp"

namespace hone::preload {
namespace {

template <auto* Own, typename... Arguments>
clblast::StatusCode temporary_size(const char*, Arguments&... arguments) {
  const Entry entry;
  entry.apply_winners(std::get<cl_command_queue*&>(std::tie(arguments...)));
  return call_original<Own>(arguments...);
}

}  // namespace
}  // namespace hone::preload

#define HONE_SHAPE Layout, Transpose, Transpose, size_t, size_t, size_t

// In C the last parameter is a pointer, which is passed as a reference is.
HONE_ENTRY_POINTS(HONE_ALL, temporary_size, GemmTempBufferSize, GemmTempBufferSize, HONE_SHAPE,
                  size_t, size_t, size_t, size_t, size_t, size_t, cl_command_queue*, size_t&)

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

// A product as the application states it.
template <typename T>
struct Call {
  Layout layout;
  Transpose transpose_a;
  Transpose transpose_b;
  size_t m, n, k, batch;
  Matrix a, b, c;
  const T* alphas;
  const T* betas;
  cl_command_queue* queue;
  cl_event* event;
  bool has_lists = false;
  cl_mem temporary = nullptr;
};

// Nothing for a call that only the library can judge.
template <typename T>
std::optional<Product> column_major(const Call<T>& call) {
  if (call.queue == nullptr || *call.queue == nullptr) return std::nullopt;
  if (call.layout != Layout::kRowMajor && call.layout != Layout::kColMajor) return std::nullopt;
  for (const Transpose transpose : {call.transpose_a, call.transpose_b}) {
    if (transpose < Transpose::kNo || transpose > Transpose::kConjugate) return std::nullopt;
  }
  for (const size_t size : {call.m, call.n, call.k, call.batch, call.a.ld, call.b.ld, call.c.ld}) {
    if (size == 0 || size > INT_MAX) return std::nullopt;
  }
  const auto code = [](Transpose transpose) {
    if (transpose == Transpose::kNo) return 0;
    return transpose == Transpose::kConjugate && !std::is_arithmetic_v<T> ? 2 : 1;
  };
  const auto size = [](size_t value) { return static_cast<std::int64_t>(value); };
  const Shape shape{precision_of<T>(), size(call.m),           size(call.n),          size(call.k),
                    size(call.batch),  code(call.transpose_a), code(call.transpose_b)};
  Product product{shape,      call.a,         call.b,      call.c,     call.alphas,
                  call.betas, call.has_lists, *call.queue, call.event, call.temporary};
  if (call.layout == Layout::kRowMajor) {
    // A row-major matrix is its transpose in column-major order, and (AB)' is B'A'.
    std::swap(product.a, product.b);
    std::swap(product.shape.m, product.shape.n);
    std::swap(product.shape.transpose_a, product.shape.transpose_b);
  }
  return product;
}

// More than any buffer has, if the library does not say.
template <typename T>
size_t temporary_bytes(const Call<T>& call) {
  size_t bytes = 0;
  if (call.temporary == nullptr) return bytes;
  const StatusCode status = clblast::GemmTempBufferSize<Element<T>>(
      call.layout, call.transpose_a, call.transpose_b, call.m, call.n, call.k, *call.a.offsets,
      call.a.ld, *call.b.offsets, call.b.ld, *call.c.offsets, call.c.ld, call.queue, bytes);
  return status == StatusCode::kSuccess ? bytes : SIZE_MAX;
}

template <typename T, typename Library>
StatusCode multiply(const char* routine, const Call<T>& call, Library library) {
  const Entry entry;
  if (entry.log == nullptr && entry.server == nullptr) return library();
  entry.apply_winners(call.queue);
  const std::optional<Product> product = column_major(call);
  std::optional<int> served;
  if (product && entry.server != nullptr && entry.server->wants(*product)) {
    served = entry.server->serve(*product, temporary_bytes(call));
  }
  const StatusCode status = served ? static_cast<StatusCode>(*served) : library();
  if (entry.log == nullptr) return status;
  if (status != StatusCode::kSuccess) ++entry.log->failed_products;
  const Product counted = product && status == StatusCode::kSuccess ? *product : Product();
  const auto ld = [](const Matrix& matrix) { return static_cast<std::int64_t>(matrix.ld); };
  entry.log->count(routine, counted.shape, {ld(counted.a), ld(counted.b), ld(counted.c)},
                   served.has_value());
  return status;
}

// `temporary` is one buffer or none.
template <auto* Own, typename T, typename... Buffer>
StatusCode plain(const char*, Layout layout, Transpose ta, Transpose tb, size_t m, size_t n,
                 size_t k, T alpha, cl_mem a, size_t a_offset, size_t lda, cl_mem b,
                 size_t b_offset, size_t ldb, T beta, cl_mem c, size_t c_offset, size_t ldc,
                 cl_command_queue* queue, cl_event* event, Buffer... temporary) {
  const Call<T> call{layout,
                     ta,
                     tb,
                     m,
                     n,
                     k,
                     1,
                     {a, &a_offset, lda, 1},
                     {b, &b_offset, ldb, 1},
                     {c, &c_offset, ldc, 1},
                     &alpha,
                     &beta,
                     queue,
                     event,
                     false,
                     temporary...};
  return multiply("gemm", call, [&] {
    return call_original<Own>(layout, ta, tb, m, n, k, alpha, a, a_offset, lda, b, b_offset, ldb,
                              beta, c, c_offset, ldc, queue, event, temporary...);
  });
}

template <auto* Own, typename T>
StatusCode strided(const char* routine, Layout layout, Transpose ta, Transpose tb, size_t m,
                   size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t lda,
                   size_t a_stride, cl_mem b, size_t b_offset, size_t ldb, size_t b_stride, T beta,
                   cl_mem c, size_t c_offset, size_t ldc, size_t c_stride, size_t batch,
                   cl_command_queue* queue, cl_event* event) {
  const Call<T> call{layout,
                     ta,
                     tb,
                     m,
                     n,
                     k,
                     batch,
                     {a, &a_offset, lda, a_stride},
                     {b, &b_offset, ldb, b_stride},
                     {c, &c_offset, ldc, c_stride},
                     &alpha,
                     &beta,
                     queue,
                     event};
  return multiply(routine, call, [&] {
    return call_original<Own>(layout, ta, tb, m, n, k, alpha, a, a_offset, lda, a_stride, b,
                              b_offset, ldb, b_stride, beta, c, c_offset, ldc, c_stride, batch,
                              queue, event);
  });
}

template <auto* Own, typename T>
StatusCode listed(const char* routine, Layout layout, Transpose ta, Transpose tb, size_t m,
                  size_t n, size_t k, const T* alphas, cl_mem a, const size_t* a_offsets,
                  size_t lda, cl_mem b, const size_t* b_offsets, size_t ldb, const T* betas,
                  cl_mem c, const size_t* c_offsets, size_t ldc, size_t batch,
                  cl_command_queue* queue, cl_event* event) {
  const Call<T> call{layout,
                     ta,
                     tb,
                     m,
                     n,
                     k,
                     batch,
                     {a, a_offsets, lda, 0},
                     {b, b_offsets, ldb, 0},
                     {c, c_offsets, ldc, 0},
                     alphas,
                     betas,
                     queue,
                     event,
                     true};
  return multiply(routine, call, [&] {
    return call_original<Own>(layout, ta, tb, m, n, k, alphas, a, a_offsets, lda, b, b_offsets, ldb,
                              betas, c, c_offsets, ldc, batch, queue, event);
  });
}

}  // namespace
}  // namespace hone::preload

#define HONE_PLAIN HONE_SHAPE, T, HONE_STEP, HONE_STEP, T, HONE_STEP, HONE_QUEUE
#define HONE_STRIDE HONE_STEP, size_t
#define HONE_LIST cl_mem, const size_t*, size_t

HONE_TEMPLATE(HONE_ALL, plain, Gemm, gemm, HONE_PLAIN, cl_mem)
HONE_ALL(HONE_C_FUNCTION, plain, gemm, HONE_PLAIN)
HONE_ALL(HONE_C_FUNCTION, plain, gemmWithTempBuffer, HONE_PLAIN, cl_mem)
HONE_ENTRY_POINTS(HONE_ALL, strided, GemmStridedBatched, gemmStridedBatched, HONE_SHAPE, T,
                  HONE_STRIDE, HONE_STRIDE, T, HONE_STRIDE, size_t, HONE_QUEUE)
HONE_ENTRY_POINTS(HONE_ALL, listed, GemmBatched, gemmBatched, HONE_SHAPE, const T*, HONE_LIST,
                  HONE_LIST, const T*, HONE_LIST, size_t, HONE_QUEUE)
