#include "base/values.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

std::int64_t text_value(std::string_view text) {
  if (text.size() > kMaxTextValue || printable(text) != text || trim(text).ends_with('\\')) {
    throw Error("a text is one line of at most {} characters, with no backslash at its end",
                kMaxTextValue);
  }
  const std::int64_t code = database::detail::text_code(text);
  if (value_text(code) == text) return code;
  throw Error("the texts '{}' and '{}' have the same hash", value_text(code), text);
}

std::int64_t number_value(double number) {
  if (const auto code = database::detail::number_code(number)) return *code;
  throw Error("the magnitude of {} is not in 1e-75 to 1e75", number);
}

std::int64_t parse_value(std::string_view text) {
  const std::int64_t value = database::value_in(text);
  return kind_of(value) == ValueKind::kText ? text_value(text) : value;
}

NamedValues name_values(const std::vector<std::string>& names, const Configuration& values) {
  NamedValues named;
  for (std::size_t i = 0; i < names.size(); ++i) named[names[i]] = values.at(i);
  return named;
}

std::int64_t largest_of(const NamedValues& values) {
  return std::ranges::max_element(values, {}, &NamedValues::value_type::second)->second;
}

NamedValues with_replaced(NamedValues values, std::int64_t old_value, std::int64_t new_value) {
  for (auto& [name, value] : values) value = value == old_value ? new_value : value;
  return values;
}

bool have_same_names(const NamedValues& a, const NamedValues& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return x.first == y.first; });
}

NamedValues parse_assignments(std::string_view text, std::optional<std::int64_t> most) {
  NamedValues values;
  for (const std::string& pair : split(text, ',')) {
    if (trim(pair).empty()) continue;
    const std::vector<std::string> sides = split(pair, '=');
    const std::string_view name = trim(sides[0]);
    const std::string_view given = trim(sides.back());
    if (sides.size() != 2 || !is_identifier(name) || given.empty())
      throw UsageError("expected NAME=VALUE, not '{}'", printable(pair));
    const std::int64_t value = most ? parse_integer(given).value_or(-1) : parse_value(given);
    if (most && (value < 0 || value > *most))
      throw UsageError("{} takes a whole number from 0 to {}, not '{}'", name, *most,
                       printable(given));
    if (!values.emplace(name, value).second) throw UsageError("{} is given twice", name);
  }
  return values;
}

std::string to_text(const NamedValues& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value_text(value));
  }
  return text;
}

}  // namespace hone
