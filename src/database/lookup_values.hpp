// How a parameter's value is held, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_VALUES_HPP
#define HONE_DATABASE_LOOKUP_VALUES_HPP

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The inner namespace keeps the linker from mixing these names with an older lookup's.
namespace hone::database {
inline namespace v3 {

// One value per parameter, in the order of the parameters' sorted names.
using Values = std::vector<std::int64_t>;
using Sizes = std::map<std::string, std::int64_t>;

// A value is a whole number, or a code that stands for a boolean, a text or a fraction. Codes are
// the same in every process, and those of fractions are in the fractions' order.
inline constexpr std::int64_t kFirstCode = std::int64_t{1} << 61;

enum class ValueKind { kWhole, kBoolean, kText, kFraction };

namespace detail {

// After the two booleans come the texts, by their hashes, and then the fractions. A fraction's code
// is its own bits, with the exponent shortened to make room.
inline constexpr std::int64_t kFirstText = kFirstCode + 2;
inline constexpr std::int64_t kFirstFraction = 2 * kFirstCode;
inline constexpr std::int64_t kZeroFraction = 3 * kFirstCode;
inline constexpr std::int64_t kSmallestFractionBits = std::int64_t{1023 - 255} << 52;

// The texts that this process has met.
struct Texts {
  std::mutex mutex;
  std::map<std::int64_t, std::string> by_code;
};

inline Texts& known_texts() {
  static Texts& texts = *new Texts;  // never destroyed, so that exit handlers may look up
  return texts;
}

template <typename To, typename From>
To same_bits(From from) {
  To to{};
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline std::optional<std::int64_t> whole_in(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// strtod is given no point, since the locale may spell it otherwise.
inline std::optional<double> real_in(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  std::string digits(text.substr(0, mark));
  std::string_view power = mark == std::string_view::npos ? "0" : text.substr(mark + 1);
  if (power.substr(0, 1) == "+") power.remove_prefix(1);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const std::optional<std::int64_t> exponent = whole_in(power);
  if (!exponent || *exponent < -9999) return std::nullopt;
  digits += 'e' + std::to_string(*exponent - static_cast<std::int64_t>(digits.size() - point));
  char* end = nullptr;
  const double value = std::strtod(digits.c_str(), &end);
  return *end == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

// With as few digits as give the number back.
inline std::string real_text(double number) {
  char text[32] = "";
  for (const int digits : {15, 16, 17}) {
    static_cast<void>(std::snprintf(text, sizeof text, "%.*g", digits, number));
    std::replace(text, text + sizeof text, ',', '.');
    if (real_in(text) == number) break;
  }
  return text;
}

inline std::int64_t text_code(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  const std::int64_t code = kFirstText + static_cast<std::int64_t>(hash >> 4);
  const std::lock_guard lock(known_texts().mutex);
  return known_texts().by_code.try_emplace(code, text).first->first;
}

// A whole number is its own code. Nothing unless the magnitude is in 1e-75 to 1e75.
inline std::optional<std::int64_t> number_code(double number) {
  const double magnitude = std::abs(number);
  if (magnitude < 0x1p53 && number == std::floor(number)) return static_cast<std::int64_t>(number);
  if (std::isnan(number) || magnitude < 1e-75 || magnitude > 1e75) return std::nullopt;
  const std::int64_t offset = same_bits<std::int64_t>(magnitude) - kSmallestFractionBits;
  return number < 0 ? kZeroFraction - offset : kZeroFraction + offset;
}

}  // namespace detail

inline ValueKind kind_of(std::int64_t value) {
  if (value < kFirstCode) return ValueKind::kWhole;
  if (value < detail::kFirstText) return ValueKind::kBoolean;
  return value < detail::kFirstFraction ? ValueKind::kText : ValueKind::kFraction;
}

inline std::int64_t boolean_value(bool flag) {
  return kFirstCode + (flag ? 1 : 0);
}

// Of anything but a text. A boolean is 0 or 1.
inline double value_number(std::int64_t value) {
  if (kind_of(value) == ValueKind::kWhole) return static_cast<double>(value);
  if (kind_of(value) != ValueKind::kFraction) return value == boolean_value(true) ? 1 : 0;
  const auto magnitude = detail::same_bits<double>(std::abs(value - detail::kZeroFraction) +
                                                   detail::kSmallestFractionBits);
  return value < detail::kZeroFraction ? -magnitude : magnitude;
}

// As a kernel and a person see it: 8, -1, 0.5, true, float4.
inline std::string value_text(std::int64_t value) {
  if (kind_of(value) == ValueKind::kWhole) return std::to_string(value);
  if (kind_of(value) == ValueKind::kBoolean) return value_number(value) != 0 ? "true" : "false";
  if (kind_of(value) == ValueKind::kText) {
    const std::lock_guard lock(detail::known_texts().mutex);
    const auto known = detail::known_texts().by_code.find(value);
    return known == detail::known_texts().by_code.end() ? std::to_string(value) : known->second;
  }
  return detail::real_text(value_number(value));
}

// The inverse of value_text, for formats that keep no types: "0.5" is a fraction, "0.5f" a text.
inline std::int64_t value_in(std::string_view text) {
  if (const auto whole = detail::whole_in(text); whole && *whole < kFirstCode) return *whole;
  if (text == "true" || text == "false") return boolean_value(text == "true");
  const auto number = detail::number_code(detail::real_in(text).value_or(0));
  return number && value_text(*number) == text ? *number : detail::text_code(text);
}

}  // namespace v3
}  // namespace hone::database

#endif
