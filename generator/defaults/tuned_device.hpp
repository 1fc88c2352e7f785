#pragma once

#include <map>
#include <set>

#include "generator/defaults/columns.hpp"
#include "generator/defaults/default_choice.hpp"
#include "tables/answer.hpp"

namespace hone {

// A device's answer in the columns of a table, from which defaults are chosen.
struct TunedDevice : Answer {
  Device identity;
  Configuration row = {};  // the overall one, with values filled in where it has none

  // By sizes. Each problem's row is its fastest.
  std::map<NamedValues, DeviceTimings> problem_timings(const Columns& columns) const;
  bool has_timed_row(const Columns& columns) const;
  // The row is the fastest.
  DeviceTimings timings(const Columns& columns) const;
  // What failed in a leader, or was wrong in any run.
  std::set<Configuration> failures(const Columns& columns) const;
  // Whether a run saw a wrong answer from these values, or from the part of them that it knows.
  bool got_wrong(const Columns& columns, const Configuration& values) const;
};

}  // namespace hone
