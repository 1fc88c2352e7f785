#pragma once

#include <map>
#include <optional>
#include <vector>

#include "generator/fold/table_fold.hpp"

namespace hone {

using TunedDevices = std::vector<const TunedDevice*>;

// What the default of this group must fit, so that it launches on the group's small devices.
Resources limits_of(const RowKey& group);

// Finds the safe configurations that serve groups of a table's devices best.
class DefaultFinder {
 public:
  explicit DefaultFinder(const TableFold& table) : table_(table), chooser_(table.tuned.size()) {}

  // With `near`, devices count by how close they are to that architecture.
  std::optional<Configuration> best(const TunedDevices& devices, const Resources& limits,
                                    const std::string& near = "");

  // For each problem that some of the devices were tuned for.
  std::map<NamedValues, Configuration> best_by_problem(const TunedDevices& devices,
                                                       const Resources& limits);

  // For ever smaller devices, down to the least that was measured to work.
  std::vector<Configuration> spares(const TunedDevices& devices);

  DefaultEffect effect(const TunedDevices& devices, const Configuration* before,
                       const Configuration& after);

 private:
  Votes votes(const TunedDevices& devices, const std::string& near = "");
  bool is_excluded(const Configuration& values, const Resources& limits,
                   const NamedValues& sizes = {});
  Resources demand_of(const Configuration& values, const NamedValues& sizes = {});

  const TableFold& table_;
  DefaultChooser chooser_;
  std::map<const TunedDevice*, std::size_t> ids_;
  std::map<const TunedDevice*, std::map<NamedValues, std::size_t>> ids_by_problem_;
  std::map<std::pair<Configuration, NamedValues>, Resources> demands_;
};

}  // namespace hone
