// How devices' names are compared, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_DEVICE_HPP
#define HONE_DATABASE_LOOKUP_DEVICE_HPP

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lookup_problem.hpp"

namespace hone::database {
namespace detail {

inline constexpr std::pair<std::string_view, std::string_view> kVendorNames[] = {
    {"Advanced Micro Devices, Inc.", "AMD"},
    {"GenuineIntel", "Intel"},
    {"Intel(R) Corporation", "Intel"},
    {"NVIDIA Corporation", "NVIDIA"}};

// In lower case, with single blanks between words and none around them.
inline std::string plain(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == ' ' && (result.empty() || result.back() == ' ')) continue;
    result += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  if (!result.empty() && result.back() == ' ') result.pop_back();
  return result;
}

// Without what drivers change between versions, so that two spellings of a device are equal.
inline Device loosely(const Device& device) {
  Device loose{plain(device.vendor), plain(device.type),
               plain(device.architecture.substr(0, device.architecture.find(':'))),
               plain(device.name)};
  for (const auto& [reported, name] : kVendorNames) {
    if (loose.vendor == plain(reported)) loose.vendor = plain(name);
  }
  if (loose.name.rfind(loose.vendor + ' ', 0) == 0) loose.name.erase(0, loose.vendor.size() + 1);
  return loose;
}

// Where an architecture stands in its vendor's line: 8.6 for SM8.6, 10.3 for gfx1030 and 7.3 for
// Adreno 730. Nothing for a name without a number.
inline std::optional<double> generation_of(const std::string& architecture) {
  const std::string name = loosely({"", "", architecture, ""}).architecture;
  std::string_view digits = name;
  double unit = 100;
  if (name.rfind("gfx", 0) == 0 && name.size() > 5) {
    digits = digits.substr(3, name.size() - 4);
    unit = 10;
  } else {
    digits = digits.substr(0, digits.find_last_of("0123456789") + 1);
    digits.remove_prefix(digits.find_last_not_of("0123456789.") + 1);
  }
  const std::size_t point = digits.find('.');
  const Number whole = number_in(digits.substr(0, point));
  if (!whole) return std::nullopt;
  if (point == std::string_view::npos) return static_cast<double>(*whole) / unit;
  return static_cast<double>(*whole) +
         static_cast<double>(number_in(digits.substr(point + 1)).value_or(0)) / 10;
}

}  // namespace detail

// The name that rows are filed under, from the driver's: "NVIDIA" for "NVIDIA Corporation".
inline std::string short_vendor(std::string_view vendor) {
  for (const auto& [reported, name] : detail::kVendorNames) {
    if (vendor == reported) return std::string(name);
  }
  return std::string(vendor);
}

}  // namespace hone::database

#endif
