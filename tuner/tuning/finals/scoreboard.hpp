#pragma once

#include "tuner/tuning/finals/lineup.hpp"
#include "tuner/tuning/finals/ranking.hpp"

namespace hone {

// What the journal says of a lineup at one moment.
struct Scoreboard {
  Scoreboard(const TaskContext& context, const Lineup& lineup);

  // Null unless it ran correctly in that problem's race.
  const Measurement* raced(std::size_t problem, const Configuration& values) const;

  std::vector<std::optional<RaceRecord>> races;  // for each problem; none until it has been held
  bool has_raced = true;                         // wherever there are entrants
  Failures failures;                             // in a race, a later check or the library
  std::size_t verifying_timeouts = 0;            // how many of those are due to a time limit
  std::map<Configuration, Standing> standings;   // of the contenders that passed their races
  std::optional<Ranking> leader;

  // For each of the plan's rows. Empty if none was seen to be right at its problem.
  std::vector<Configuration> rows;
  bool has_lost_a_problem = false;  // all the entrants of some race failed
};

}  // namespace hone
