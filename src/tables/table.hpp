#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/values.hpp"
#include "database/lookup.hpp"
#include "family/precision.hpp"

// A database table as a flat list of rows, whichever dialect its header is in.
namespace hone {

using database::Level;
using database::short_vendor;

// A device, or a group of devices. The fields that its level does not look at are empty.
struct RowKey {
  DeviceIdentity device;
  Level level = Level::kDevice;

  auto operator<=>(const RowKey&) const = default;
};

// The row at `level` that the device belongs to.
RowKey key_at(Level level, DeviceIdentity device);

// "NVIDIA H100 (SM9.0)", "NVIDIA GPU SM9.0 default", ...; safe to print.
std::string describe(const RowKey& key);

struct Row {
  RowKey key;
  Configuration values;
  bool partial = false;
  // How many blocks of the same name stand before this row's. A lookup sees only the first.
  std::size_t repeat = 0;

  bool operator==(const Row&) const = default;
};

struct Table {
  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  std::vector<std::string> parameter_names;  // sorted
  std::vector<Row> rows;                     // in the order of the file

  bool operator==(const Table&) const = default;
};

// Nested and sorted, as the lookup library holds it.
database::Table nest(const Table& table);
Table flatten(const database::Table& table);

database::Device as_query(const DeviceIdentity& device);

// Equal for spellings that our lookup takes for one device.
DeviceIdentity loose_identity(const DeviceIdentity& device);

// "CPU", "GPU", "accelerator" or "default", from any letter case.
std::optional<std::string> find_device_type(std::string_view text);

}  // namespace hone
