#pragma once

#include <vector>

#include "generator/defaults/columns.hpp"
#include "generator/defaults/default_choice.hpp"
#include "tables/run_group.hpp"

namespace hone {

// A device that has results for a table.
struct TunedDevice {
  DeviceIdentity identity;
  std::vector<RunGroup> groups;
  std::vector<RunGroup> leaders;  // the groups that make its row
  Configuration row;  // the leaders' winners, with values filled in where they have none

  const Run& run() const { return leaders[0].first(); }
  // By sizes, over all of the table's parameters. Each problem's winner is its fastest.
  std::map<NamedValues, DeviceTimings> problem_timings(const Columns& columns) const;
  bool has_timed_row(const Columns& columns) const;
  // Over all of the table's parameters. The row is the fastest.
  DeviceTimings timings(const Columns& columns) const;
};

}  // namespace hone
