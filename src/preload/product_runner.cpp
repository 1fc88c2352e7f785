#include "preload/product_runner.hpp"

#include <CL/cl_half.h>

#include "preload/servings.hpp"
#include "runtime/extent.hpp"

namespace hone::preload {
namespace {

using database::Precision;

std::complex<double> scalar_at(const void* list, std::size_t index, Precision precision) {
  switch (precision) {
    case Precision::kHalf:
      return cl_half_to_float(static_cast<const cl_half*>(list)[index]);
    case Precision::kSingle:
      return static_cast<const float*>(list)[index];
    case Precision::kDouble:
      return static_cast<const double*>(list)[index];
    case Precision::kComplexSingle:
      return static_cast<const std::complex<float>*>(list)[index];
    default:
      return static_cast<const std::complex<double>*>(list)[index];
  }
}

std::size_t stride_of(const Matrix& matrix, const Product& product, std::int64_t count) {
  if (count == 1) return 0;
  return product.has_lists ? matrix.offsets[1] - matrix.offsets[0] : matrix.stride;
}

// The call for `count` products of the batch, from number `first` on.
std::vector<runtime::Argument> arguments_for(const Product& product, std::size_t first,
                                             std::int64_t count) {
  const Shape& shape = product.shape;
  return {{"m", shape.m},
          {"n", shape.n},
          {"k", shape.k},
          {"batch", count},
          {"transpose_a", shape.transpose_a},
          {"transpose_b", shape.transpose_b},
          {"alpha", scalar_at(product.alphas, first, shape.precision)},
          {"beta", scalar_at(product.betas, first, shape.precision)},
          {"a", product.a.buffer},
          {"b", product.b.buffer},
          {"c", product.c.buffer},
          {"lda", product.a.ld},
          {"ldb", product.b.ld},
          {"ldc", product.c.ld},
          {"a_offset", product.a.offsets[first]},
          {"b_offset", product.b.offsets[first]},
          {"c_offset", product.c.offsets[first]},
          {"a_stride", stride_of(product.a, product, count)},
          {"b_stride", stride_of(product.b, product, count)},
          {"c_stride", stride_of(product.c, product, count)}};
}

void run_one_by_one(const runtime::Kernel& gemm, const Product& product) {
  const auto batch = static_cast<std::size_t>(product.shape.batch);
  // The library reads all of a and b before it writes c, and the runtime sees one product at a
  // time.
  for (cl_mem input : {product.a.buffer, product.b.buffer}) {
    if (runtime::whole_buffer(input) == runtime::whole_buffer(product.c.buffer))
      runtime::refuse("c may overlap an input");
  }
  // Once one has run, the call can no longer be left to the library.
  for (std::size_t i = 0; i < batch; ++i) gemm.prepare(arguments_for(product, i, 1));
  runtime::Owned<cl_event> last;
  for (std::size_t i = 0; i < batch; ++i) {
    cl_event event = nullptr;
    runtime::Order order{{}, &event, product.queue};
    if (last) order.wait_list = {last.get()};
    try {
      gemm.run(arguments_for(product, i, 1), order);
    } catch (const runtime::Error& error) {
      throw runtime::Error(error.what(), error.status(), error.is_refusal() && i == 0);
    }
    last.reset(event);
  }
  if (product.event != nullptr) *product.event = last.release();
}

}  // namespace

bool is_one_call(const Product& product) {
  if (!product.has_lists) return true;
  const Precision precision = product.shape.precision;
  for (std::size_t i = 1; i < static_cast<std::size_t>(product.shape.batch); ++i) {
    for (const std::size_t* at : {product.a.offsets, product.b.offsets, product.c.offsets}) {
      if (at[i] < at[i - 1] || at[i] - at[i - 1] != at[1] - at[0]) return false;
    }
    for (const void* list : {product.alphas, product.betas}) {
      if (scalar_at(list, i, precision) != scalar_at(list, 0, precision)) return false;
    }
  }
  return true;
}

bool is_aligned(const Product& product) {
  std::size_t bits = 0;
  for (const Matrix& matrix : {product.a, product.b, product.c})
    bits |= matrix.ld | matrix.offsets[0] | stride_of(matrix, product, product.shape.batch);
  return bits % kAlignment == 0;
}

void run_product(const runtime::Kernel& gemm, const Product& product) {
  if (is_one_call(product)) {
    gemm.run(arguments_for(product, 0, product.shape.batch), {{}, product.event, product.queue});
  } else {
    run_one_by_one(gemm, product);
  }
}

}  // namespace hone::preload
