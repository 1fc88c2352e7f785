#include "family/precision.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

std::optional<Precision> find_precision(std::string_view text) {
  for (const Precision precision : kPrecisions) {
    if (text == std::to_string(number_of(precision))) return precision;
  }
  return std::nullopt;
}

Precision parse_precision(std::string_view text) {
  if (const auto precision = find_precision(text)) return *precision;
  std::vector<std::string> names;
  names.reserve(kPrecisions.size());
  for (const Precision precision : kPrecisions) {
    names.push_back(std::to_string(number_of(precision)));
  }
  throw UsageError("{}", unknown_name("precision", text, names));
}

}  // namespace hone
