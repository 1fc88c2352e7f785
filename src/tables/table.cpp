#include "tables/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hone {

database::Device as_query(const DeviceIdentity& device) {
  return {device.vendor, device.type, device.architecture, device.name};
}

RowKey key_at(Level level, DeviceIdentity device) {
  if (level >= Level::kArchitecture) device.name.clear();
  if (level >= Level::kVendor) device.architecture.clear();
  if (level == Level::kGlobal) device = {};
  return {std::move(device), level};
}

std::string describe(const RowKey& key) {
  const auto& [vendor, type, architecture, name] = key.device;
  if (key.level == Level::kGlobal) return "global default";
  if (key.level == Level::kDevice) {
    return printable(architecture.empty() ? name : fmt::format("{} ({})", name, architecture));
  }
  return printable(fmt::format("{} {} {}{}default", vendor, type, architecture,
                               architecture.empty() ? "" : " "));
}

database::Table nest(const Table& table) {
  std::vector<Row> rows = table.rows;
  std::ranges::stable_sort(rows, {}, &Row::key);
  database::Table nested{
      table.family, table.precision, table.kernel_set, table.parameter_names, {}, {}};
  for (Row& row : rows) {
    const DeviceIdentity& device = row.key.device;
    if (row.key.level == Level::kGlobal) {
      nested.default_values = std::move(row.values);
      continue;
    }
    auto& vendors = nested.vendors;
    if (vendors.empty() || vendors.back().name != device.vendor ||
        vendors.back().type != device.type) {
      vendors.push_back({device.vendor, device.type, {}, {}});
    }
    if (row.key.level == Level::kVendor) {
      vendors.back().default_values = std::move(row.values);
      continue;
    }
    auto& groups = vendors.back().architectures;
    if (groups.empty() || groups.back().name != device.architecture) {
      groups.push_back({device.architecture, {}, {}});
    }
    if (row.key.level == Level::kArchitecture) {
      groups.back().default_values = std::move(row.values);
    } else {
      groups.back().devices.push_back({device.name, std::move(row.values), row.partial});
    }
  }
  return nested;
}

Table flatten(const database::Table& table) {
  Table flat{table.family, table.precision, table.kernel_set, table.parameter_names, {}};
  const auto add = [&](Level level, DeviceIdentity device, const Configuration& values,
                       bool partial = false) {
    if (!values.empty()) flat.rows.push_back({{std::move(device), level}, values, partial});
  };
  add(Level::kGlobal, {}, table.default_values);
  for (const database::VendorGroup& vendor : table.vendors) {
    add(Level::kVendor, {vendor.name, vendor.type, "", ""}, vendor.default_values);
    for (const database::ArchitectureGroup& group : vendor.architectures) {
      add(Level::kArchitecture, {vendor.name, vendor.type, group.name, ""}, group.default_values);
      for (const database::DeviceRow& row : group.devices) {
        add(Level::kDevice, {vendor.name, vendor.type, group.name, row.name}, row.values,
            row.partial);
      }
    }
  }
  return flat;
}

DeviceIdentity loose_identity(const DeviceIdentity& device) {
  const database::Device loose = database::detail::loosely(as_query(device));
  return {loose.vendor, loose.type, loose.architecture, loose.name};
}

std::optional<std::string> find_device_type(std::string_view text) {
  for (const char* type : {"CPU", "GPU", "accelerator", "default"}) {
    if (lower_case(type) == lower_case(text)) return type;
  }
  return std::nullopt;
}

}  // namespace hone
