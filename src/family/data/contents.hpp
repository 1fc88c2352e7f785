#pragma once

#include <cstdint>
#include <span>

#include "family/family.hpp"

// What a buffer holds before a kernel runs.
namespace hone {

// Real numbers are uniform in [-1, 1). Integers take any value of 8 bits, signed if the type is.
void fill_random(std::span<char> bytes, ElementType type, std::uint64_t seed);

// Small whole numbers, for which sums of this many products are exact even in half precision. For
// long sums most are 0, but not those near either end, where kernels tend to go wrong.
void fill_exact(std::span<char> bytes, ElementType type, std::int64_t terms, std::uint64_t seed);

// Values that a kernel is unlikely to write. Real ones are ordinary numbers, since a stray update
// in place would leave a NaN as it was.
void fill_guard(std::span<char> bytes, ElementType type, std::uint64_t seed);

// As the description says. `variables` are those of Family::bind. Throws an Error for a file of
// another length, or for a value that the type cannot hold.
void fill_buffer(std::span<char> bytes, const Family& family, const BufferSpec& buffer,
                 const Fill& fill, Precision precision, Expression::Variables variables,
                 std::uint64_t seed);

}  // namespace hone
