// How devices' names are compared, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_DEVICE_HPP
#define HONE_DATABASE_LOOKUP_DEVICE_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lookup_values.hpp"

#ifdef __cpp_impl_three_way_comparison
#include <compare>
#endif

namespace hone::database {
inline namespace v3 {

// What a row is filed under: as `hone devices` prints it, and as CLBlast derives it.
struct Device {
  std::string vendor;        // "NVIDIA"
  std::string type;          // "CPU", "GPU", "accelerator" or "default"
  std::string architecture;  // "SM9.0", or empty where the driver tells none
  std::string name;          // "NVIDIA H100 80GB HBM3"

#ifdef __cpp_impl_three_way_comparison
  auto operator<=>(const Device&) const = default;
#endif
};

inline constexpr std::pair<std::string_view, std::string_view> kVendorNames[] = {
    {"Advanced Micro Devices, Inc.", "AMD"},
    {"GenuineIntel", "Intel"},
    {"Intel(R) Corporation", "Intel"},
    {"NVIDIA Corporation", "NVIDIA"}};

// The name that rows are filed under, from the driver's: "NVIDIA" for "NVIDIA Corporation".
inline std::string short_vendor(std::string_view vendor) {
  for (const auto& [reported, name] : kVendorNames) {
    if (vendor == reported) return std::string(name);
  }
  return std::string(vendor);
}

namespace detail {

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

inline std::string loose_name(std::string_view name, const std::string& plain_vendor) {
  const std::string loose = plain(name);
  return loose.rfind(plain_vendor + ' ', 0) == 0 ? loose.substr(plain_vendor.size() + 1) : loose;
}

// Without what drivers change between versions, so that two spellings of a device are equal.
inline Device loosely(const Device& device) {
  std::string vendor = plain(device.vendor);
  for (const auto& [reported, name] : kVendorNames) {
    if (vendor.size() == reported.size() && vendor == plain(reported)) vendor = plain(name);
  }
  return {vendor, plain(device.type),
          plain(device.architecture.substr(0, device.architecture.find(':'))),
          loose_name(device.name, vendor)};
}

// 90 for SM9.0, 1030 for gfx1030, 910 for gfx90a and 730 for Adreno 730. Without a number, 0.
inline std::int64_t generation_of(const std::string& architecture) {
  const std::string name = plain(architecture.substr(0, architecture.find(':')));
  std::string digits = name.substr(0, name.find_last_of("0123456789") + 1);
  const char step =
      digits.size() + 1 == name.size() && name.rfind("gfx", 0) == 0 ? name.back() : ' ';
  digits.erase(0, digits.find_last_not_of("0123456789.") + 1);
  digits.erase(std::min(digits.find('.'), digits.size()), 1);
  const std::int64_t number = digits.size() < 10 ? whole_in(digits).value_or(0) : 0;
  return step >= 'a' && step <= 'f' ? number * 10 + 10 + (step - 'a') : number;
}

// How many major versions lie between two architectures, if both have a number.
inline std::optional<double> generations_apart(const std::string& a, const std::string& b) {
  if (generation_of(a) == 0 || generation_of(b) == 0) return std::nullopt;
  const auto version = [](const std::string& name) {
    const std::int64_t number = generation_of(name);
    return static_cast<double>(number) / (number < 200 ? 10 : 100);
  };
  return std::abs(version(a) - version(b));
}

inline bool is_device_fact(std::string_view name) {
  return name == "device_vendor" || name == "device_type" || name == "device_generation" ||
         name.rfind("has_extension ", 0) == 0;
}

// The value of a formula's variable that stands for a fact of the device. `extensions` has names
// between blanks, or is null if they are not known. Nothing for a fact that is not known.
inline std::optional<std::int64_t> device_fact(const std::string& name, const Device& device,
                                               const std::string* extensions) {
  if (name == "device_vendor") return text_code(short_vendor(device.vendor));
  if (name == "device_type") return text_code(device.type);
  if (name == "device_generation") return generation_of(device.architecture);
  if (extensions == nullptr) return std::nullopt;
  return (' ' + *extensions + ' ').find(name.substr(name.find(' ')) + ' ') != std::string::npos;
}

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
