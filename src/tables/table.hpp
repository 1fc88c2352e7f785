#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/values.hpp"
#include "database/lookup.hpp"
#include "results/requirements.hpp"

// A database table as a flat list of rows, whichever dialect its header is in.
namespace hone {

using database::Level;
using database::short_vendor;

// A device, or a group of devices. The fields that its level does not look at are empty.
struct RowKey {
  DeviceIdentity device;
  Level level = Level::kDevice;

  // The vendor's default for the unknown architectures that are nearest to this one.
  bool is_for_neighbours() const { return level == Level::kVendor && !device.architecture.empty(); }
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
  bool slight = false;
  std::map<NamedValues, Configuration> problems = {};  // by sizes; `values` is the overall row
  // The configurations that gave a wrong answer on this device, with the sizes where each passed.
  std::map<Configuration, std::set<NamedValues>> wrong = {};
  std::vector<Configuration> shortlist = {};  // the rows to try after `values`

  bool operator==(const Row&) const = default;
};

// What a row asks of a device, or what a device allows.
struct Resources {
  std::int64_t work_group = 0;
  std::int64_t local_memory = 0;

  bool fits(const Resources& limits) const {
    return work_group <= limits.work_group && local_memory <= limits.local_memory;
  }
  auto operator<=>(const Resources&) const = default;
};

struct Table {
  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  std::vector<std::string> parameter_names;  // sorted
  std::vector<Row> rows;                     // in the order of the file
  Requirements requirements = {};
  std::vector<Configuration> spares = {};  // for what the global default cannot serve

  // Replaces the values of every row, of whatever kind.
  void change_values(const std::function<Configuration(const Configuration&)>& change);
  // 0 for what the requirements do not tell. Missing sizes have their defaults.
  Resources demand_of(const Configuration& values, const NamedValues& sizes = {}) const;
  bool operator==(const Table&) const = default;
};

// Nested and sorted, as the lookup library holds it.
database::Table nest(const Table& table);
Table flatten(const database::Table& table);

// Values of that table, with our codes for those that are not whole numbers.
Configuration configuration_of(const database::Table& table, database::Values values);

database::Device as_query(const DeviceIdentity& device);

// Its parameters are all of them, with our codes for those that are not whole numbers.
struct FoundRow : database::Match {
  NamedValues tuned_for = {};  // empty for an overall row
  bool slight = false;
};

// The lookup's choices, in the order to try them.
std::vector<FoundRow> find_rows(const database::Table& table, const DeviceIdentity& device,
                                const database::Request& request = {});

// Equal for spellings that our lookup takes for one device.
DeviceIdentity loose_identity(const DeviceIdentity& device);

// "CPU", "GPU", "accelerator" or "default", from any letter case.
std::optional<std::string> find_device_type(std::string_view text);

}  // namespace hone
