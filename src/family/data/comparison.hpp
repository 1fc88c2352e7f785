#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "family/data/data_spec.hpp"

// Comparing a kernel's output with the right answer.
namespace hone {

// What the right answer looks like. Magnitudes are those of its finite components.
struct Survey {
  std::size_t count = 0;
  std::size_t infinite = 0;
  std::size_t not_a_number = 0;
  std::size_t first_not_a_number = 0;  // an element's index
  double typical = 0;                  // the root mean square
  double largest = 0;
  bool is_in_eighths = true;  // every value is a multiple of 1/8; only surveyed for halves
};
Survey survey(std::span<const char> expected, ElementType type);

// How a kernel comes to each component.
struct Summation {
  Component arithmetic = Component::kFloat;
  std::int64_t terms = 1;
  std::int64_t longest = 1;       // of those, the most that are added one after another
  bool has_exact_inputs = false;  // from fill_exact
};

// What rounding can explain. Integers must be equal.
Tolerance tolerance_for(const Survey& expected, ElementType type, const Summation& summation);

// Whether the right answer times `factor` would pass for it.
bool passes_when_scaled(const Survey& expected, const Tolerance& tolerance, double factor);

// How `actual` is wrong, if it is. An infinity or NaN must be the expected one. `first` is the
// index of the first element, for the message.
std::optional<std::string> compare_elements(std::span<const char> actual,
                                            std::span<const char> expected, ElementType type,
                                            const Tolerance& tolerance, std::size_t first = 0);

}  // namespace hone
