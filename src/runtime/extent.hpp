#pragma once

#include <utility>
#include <vector>

#include "runtime/plan.hpp"

// Which bytes of its buffers a call uses.
namespace hone::runtime {

using ByteRange = std::pair<std::size_t, std::size_t>;  // the end is excluded

// In ascending order, and apart from each other. Without a layout, that is the whole length.
std::vector<ByteRange> ranges_used(const Plan& plan, const Call& call, std::size_t buffer);

// The buffer that a sub-buffer is part of, or else itself.
cl_mem whole_buffer(cl_mem buffer);

// Refuses a call that lacks what the plan takes, or whose buffers are too small for it, or whose
// output shares a byte with another buffer where both have a layout.
void check_call(const Plan& plan, const Call& call, cl_context context);

}  // namespace hone::runtime
