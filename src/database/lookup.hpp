// The structure of generated tables and the search through them, in C++17. hone-db copies this file
// into other trees, and include guards let a program see both the copy and the original.
#ifndef HONE_DATABASE_LOOKUP_HPP
#define HONE_DATABASE_LOOKUP_HPP

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "precision.hpp"

namespace hone::database {

// One value per parameter name. A group without a default has none.
using Values = std::vector<std::int64_t>;
using Default = Values;

// Marks a row whose tuning was stopped early.
inline constexpr bool kPartial = true;

struct DeviceRow {
  std::string name;
  Values values;
  bool partial = false;
};

struct ArchitectureGroup {
  std::string name;  // empty for devices whose driver tells none
  Values default_values;
  std::vector<DeviceRow> devices;
};

struct VendorGroup {
  std::string name;
  std::string type;
  Values default_values;
  std::vector<ArchitectureGroup> architectures;
};

// One family in one precision.
struct Table {
  std::string family;
  Precision precision;
  std::string kernel_set;
  std::vector<std::string> parameter_names;
  Values default_values;
  std::vector<VendorGroup> vendors;
};

using Tables = std::vector<const Table*>;

// As `hone devices` prints it.
struct Device {
  std::string vendor;
  std::string type;
  std::string architecture;
  std::string name;
};

enum class Level { kDevice, kArchitecture, kVendor, kGlobal };

struct Match {
  std::map<std::string, std::int64_t> parameters;
  Level level;
};

inline const char* name_of(Level level) {
  constexpr const char* kNames[] = {"device", "architecture", "vendor", "global"};
  return kNames[static_cast<int>(level)];
}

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

// Keeps the best row offered: the lowest level, then the fewest differences, then the first.
class Closest {
 public:
  void offer(const Values& values, Level level, int differences) {
    if (values.empty() || std::pair(level, differences) >= rank_) return;
    values_ = &values;
    rank_ = {level, differences};
  }

  std::optional<Match> match(const std::vector<std::string>& names) const {
    if (values_ == nullptr) return std::nullopt;
    Match found{{}, rank_.first};
    for (std::size_t i = 0; i < names.size(); ++i) found.parameters[names[i]] = values_->at(i);
    return found;
  }

 private:
  const Values* values_ = nullptr;
  std::pair<Level, int> rank_{Level::kGlobal, 1};
};

inline void offer_rows(const VendorGroup& vendor, const Device& device, Closest& closest) {
  constexpr int kArchitectureUnknown = 4;  // more than all differences in spelling
  const Device wanted = loosely(device);
  const Device filed = loosely({vendor.name, vendor.type, "", ""});
  if (filed.vendor != wanted.vendor || filed.type != wanted.type) return;
  const int vendor_differs = vendor.name != device.vendor || vendor.type != device.type;
  closest.offer(vendor.default_values, Level::kVendor, vendor_differs);

  std::map<std::string, const DeviceRow*> namesakes;  // by architecture, if the device tells none
  for (const ArchitectureGroup& group : vendor.architectures) {
    const std::string architecture = loosely({"", "", group.name, ""}).architecture;
    const bool is_same = architecture == wanted.architecture;
    if (!is_same && !architecture.empty() && !wanted.architecture.empty()) continue;
    const int differences = vendor_differs + (group.name != device.architecture);
    if (is_same) closest.offer(group.default_values, Level::kArchitecture, differences);
    for (const DeviceRow& row : group.devices) {
      if (loosely({vendor.name, "", "", row.name}).name != wanted.name) continue;
      const bool is_exact = row.name == device.name;
      if (is_same || architecture.empty()) {
        closest.offer(row.values, Level::kDevice,
                      differences + !is_exact + (is_same ? 0 : kArchitectureUnknown));
      } else if (namesakes.count(architecture) == 0 || is_exact) {
        namesakes[architecture] = &row;
      }
    }
  }
  // Several chips can share a name, and then it says nothing.
  if (namesakes.size() == 1) {
    closest.offer(namesakes.begin()->second->values, Level::kDevice, kArchitectureUnknown);
  }
}

}  // namespace detail

// The name that rows are filed under, from the driver's: "NVIDIA" for "NVIDIA Corporation".
inline std::string short_vendor(std::string_view vendor) {
  for (const auto& [reported, name] : detail::kVendorNames) {
    if (vendor == reported) return std::string(name);
  }
  return std::string(vendor);
}

// The device's own row, else the default of its architecture, of its vendor and type, or of all.
inline std::optional<Match> lookup(const Table& table, const Device& device) {
  detail::Closest closest;
  closest.offer(table.default_values, Level::kGlobal, 0);
  for (const VendorGroup& vendor : table.vendors) detail::offer_rows(vendor, device, closest);
  return closest.match(table.parameter_names);
}

// Nothing if no table has that family and precision.
inline std::optional<Match> lookup(const Tables& tables, std::string_view family,
                                   Precision precision, const Device& device) {
  for (const Table* table : tables) {
    if (table->family == family && table->precision == precision) return lookup(*table, device);
  }
  return std::nullopt;
}

}  // namespace hone::database

#endif
