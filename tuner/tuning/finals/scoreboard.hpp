#pragma once

#include "tuner/tuning/finals/lineup.hpp"
#include "tuner/tuning/finals/ranking.hpp"

namespace hone {

// What the journal says of a lineup at one moment.
struct Scoreboard {
  Scoreboard(const TaskContext& context, const Lineup& lineup);

  // Null unless it ran correctly in that heat.
  const Measurement* raced(std::size_t heat, const Configuration& values) const;

  std::vector<std::optional<RaceRecord>> races;  // for each heat; none until it has been held
  bool has_raced = true;                         // in every heat
  Failures failures;                             // in a race, a later check or the library
  std::size_t verifying_timeouts = 0;            // how many of those are due to a time limit
  std::map<Configuration, Standing> standings;   // of the contenders that passed their races
  std::optional<Choice> leader;

  // Of a list: each problem's row, or an empty one if none was seen to be right there.
  std::vector<Configuration> rows;
  bool has_lost_a_problem = false;  // all the entrants of some heat failed
};

}  // namespace hone
