#include "base/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hone {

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
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

}  // namespace hone
