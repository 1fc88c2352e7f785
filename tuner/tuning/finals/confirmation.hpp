#pragma once

#include "tuner/tuning/finals/scoreboard.hpp"

namespace hone {

// The last look at the winners, which were checked only before they were timed.
struct Confirmations {
  struct Check {
    std::vector<Configuration> winners;
    RaceRequest request;
  };
  std::vector<Check> pending;
  std::vector<std::string> notes;  // on stated sizes at which a winner cannot be checked
};

// The board must have a leader.
Confirmations confirmations_of(const TaskContext& context, const Lineup& lineup,
                               const Scoreboard& board);

}  // namespace hone
