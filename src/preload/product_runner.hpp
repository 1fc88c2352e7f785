#pragma once

#include "preload/calls.hpp"

namespace hone::preload {

// Whether the product is one call of the gemm family: a list must have even steps between its
// offsets, and the same scalars throughout.
bool is_one_call(const Product& product);

// Whether every column of such a call's matrices starts at a multiple of kAlignment.
bool is_aligned(const Product& product);

// Enqueues the product, if need be as one call for each of its batch. Throws a runtime::Error.
void run_product(const runtime::Kernel& gemm, const Product& product);

}  // namespace hone::preload
