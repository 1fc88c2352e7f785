#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "database/precision.hpp"

namespace hone {

using database::Precision;

inline constexpr std::array kPrecisions = {Precision::kHalf, Precision::kSingle, Precision::kDouble,
                                           Precision::kComplexSingle, Precision::kComplexDouble};

constexpr int number_of(Precision precision) {
  return static_cast<int>(precision);
}

constexpr bool is_complex(Precision precision) {
  return precision == Precision::kComplexSingle || precision == Precision::kComplexDouble;
}

// Of a real number, or of one part of a complex one.
constexpr std::size_t component_bytes(Precision precision) {
  return static_cast<std::size_t>(number_of(precision) % 100 / 8);
}

constexpr std::size_t element_bytes(Precision precision) {
  return component_bytes(precision) * (is_complex(precision) ? 2 : 1);
}

// From its number, such as "3232".
std::optional<Precision> find_precision(std::string_view text);

// The same for a command line: throws a UsageError that names the nearest one.
Precision parse_precision(std::string_view text);

}  // namespace hone
