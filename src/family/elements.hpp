#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "family/precision.hpp"

// Buffer contents on the host: making them and comparing them.
namespace hone {

// Uniform in [-1, 1).
void fill_random(std::span<char> bytes, Precision precision, std::uint64_t seed);

void fill_integers(std::span<char> bytes, std::int64_t below, std::uint64_t seed);

// Turns a random square matrix into one whose triangles are well conditioned.
void make_diagonally_dominant(std::span<char> bytes, Precision precision);

// As a kernel takes it: in the element type, but as a float in half precision.
std::string scalar_bytes(std::complex<double> value, Precision precision);

// A component may differ from the expected one by `relative` times that or `scale`, whichever is
// larger.
struct Tolerance {
  double relative = 0;
  double scale = 0;
};

// `arithmetic` is the precision that the kernel sums in. Nothing if `expected` is not finite.
std::optional<Tolerance> tolerance_for(std::span<const char> expected, Precision precision,
                                       Precision arithmetic, std::int64_t reduction_length,
                                       std::int64_t longest_sum);

// How `actual` is wrong, if it is.
std::optional<std::string> compare_numbers(std::span<const char> actual,
                                           std::span<const char> expected, Precision precision,
                                           const Tolerance& tolerance);
std::optional<std::string> compare_integers(std::span<const char> actual,
                                            std::span<const char> expected);

}  // namespace hone
