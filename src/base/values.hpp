#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// One value per parameter, in the order of the parameters' sorted names.
using Configuration = std::vector<std::int64_t>;

// Parameters or problem sizes by name.
using NamedValues = std::map<std::string, std::int64_t>;

// A parameter's value is a whole number, or a code that stands for a boolean, a text or a fraction.
// Codes are the same in every process, and those of fractions are in the fractions' order.
inline constexpr std::int64_t kFirstCode = std::int64_t{1} << 61;
inline constexpr std::size_t kMaxTextValue = 1024;

enum class ValueKind { kWhole, kBoolean, kText, kFraction };
ValueKind kind_of(std::int64_t value);

std::int64_t boolean_value(bool flag);
// Throws an Error for a text that a #define line could not hold.
std::int64_t text_value(std::string_view text);
// A whole number is its own value. Throws an Error unless the magnitude is in 1e-75 to 1e75.
std::int64_t number_value(double number);
// The inverse of value_text, for formats that keep no types: "0.5" is a fraction, "0.5f" a text.
std::int64_t parse_value(std::string_view text);

// Of anything but a text. A boolean is 0 or 1.
double value_number(std::int64_t value);
// As a kernel and a person see it: 8, -1, 0.5, true, float4.
std::string value_text(std::int64_t value);

NamedValues name_values(const std::vector<std::string>& names, const Configuration& values);

bool have_same_names(const NamedValues& a, const NamedValues& b);

// "A=1 B=2"
std::string to_text(const NamedValues& values);

}  // namespace hone
