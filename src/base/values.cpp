#include "base/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

// After the two booleans come the texts, by their hashes, and then the fractions. A fraction's code
// is its own bits, with the exponent shortened to make room.
constexpr std::int64_t kFirstText = kFirstCode + 2;
constexpr std::int64_t kFirstFraction = 2 * kFirstCode;
constexpr std::int64_t kZeroFraction = 3 * kFirstCode;
constexpr auto kSmallestFractionBits = std::bit_cast<std::int64_t>(0x1p-255);

// The texts that this process has met.
struct Texts {
  std::mutex mutex;
  std::map<std::int64_t, std::string> by_code;
};

Texts& known_texts() {
  static Texts texts;
  return texts;
}

}  // namespace

ValueKind kind_of(std::int64_t value) {
  if (value < kFirstCode) return ValueKind::kWhole;
  if (value < kFirstText) return ValueKind::kBoolean;
  return value < kFirstFraction ? ValueKind::kText : ValueKind::kFraction;
}

std::int64_t boolean_value(bool flag) {
  return kFirstCode + (flag ? 1 : 0);
}

std::int64_t text_value(std::string_view text) {
  if (text.size() > kMaxTextValue || printable(text) != text || trim(text).ends_with('\\')) {
    throw Error("a text is one line of at most {} characters, with no backslash at its end",
                kMaxTextValue);
  }
  const std::uint64_t hash = std::stoull(fingerprint(text), nullptr, 16);
  const std::int64_t code = kFirstText + static_cast<std::int64_t>(hash >> 4);
  Texts& texts = known_texts();
  const std::lock_guard lock(texts.mutex);
  const std::string& known = texts.by_code.try_emplace(code, text).first->second;
  if (known != text) throw Error("the texts '{}' and '{}' have the same hash", known, text);
  return code;
}

std::int64_t number_value(double number) {
  const double magnitude = std::abs(number);
  if (magnitude < 0x1p53 && number == std::floor(number)) return static_cast<std::int64_t>(number);
  if (std::isnan(number) || magnitude < 1e-75 || magnitude > 1e75) {
    throw Error("the magnitude of {} is not in 1e-75 to 1e75", number);
  }
  const std::int64_t offset = std::bit_cast<std::int64_t>(magnitude) - kSmallestFractionBits;
  return number < 0 ? kZeroFraction - offset : kZeroFraction + offset;
}

std::int64_t parse_value(std::string_view text) {
  if (const auto whole = parse_integer(text); whole && *whole < kFirstCode) return *whole;
  if (text == "true" || text == "false") return boolean_value(text == "true");
  const auto number = parse_real(text);
  return number && fmt::format("{}", *number) == text ? number_value(*number) : text_value(text);
}

double value_number(std::int64_t value) {
  if (kind_of(value) == ValueKind::kWhole) return static_cast<double>(value);
  if (kind_of(value) != ValueKind::kFraction) return value == boolean_value(true) ? 1 : 0;
  const auto magnitude =
      std::bit_cast<double>(std::abs(value - kZeroFraction) + kSmallestFractionBits);
  return value < kZeroFraction ? -magnitude : magnitude;
}

std::string value_text(std::int64_t value) {
  const ValueKind kind = kind_of(value);
  if (kind == ValueKind::kBoolean) return value == boolean_value(true) ? "true" : "false";
  if (kind == ValueKind::kFraction) return fmt::format("{}", value_number(value));
  if (kind == ValueKind::kWhole) return std::to_string(value);
  Texts& texts = known_texts();
  const std::lock_guard lock(texts.mutex);
  const auto known = texts.by_code.find(value);
  return known == texts.by_code.end() ? std::to_string(value) : known->second;
}

NamedValues name_values(const std::vector<std::string>& names, const Configuration& values) {
  NamedValues named;
  for (std::size_t i = 0; i < names.size(); ++i) named[names[i]] = values.at(i);
  return named;
}

bool have_same_names(const NamedValues& a, const NamedValues& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return x.first == y.first; });
}

std::string to_text(const NamedValues& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value_text(value));
  }
  return text;
}

}  // namespace hone
