#pragma once

#include <vector>

#include "generator/columns.hpp"
#include "generator/default_choice.hpp"
#include "generator/sessions.hpp"

namespace hone {

// A device that has results for a table.
struct Member {
  std::vector<Session> sessions;
  std::vector<Session> leaders;
  Configuration row;  // the leaders' winners, with values filled in where they have none

  bool has_timed_row(const Columns& columns) const;
  // Over all of the table's parameters. The row is the fastest.
  MemberTimings timings(const Columns& columns) const;
};

}  // namespace hone
