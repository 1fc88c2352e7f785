#pragma once

#include <map>

#include "tuner/tuning/phase.hpp"

namespace hone {

// A race that is to be held.
struct Heat {
  NamedValues sizes;
  std::vector<Configuration> entrants;
  double weight = 1;
};

struct Lineup {
  std::vector<Configuration> contenders;  // for the one row that serves all sizes
  // The task's own sizes and the race sizes that are quick enough, or one for each problem of a
  // list.
  std::vector<Heat> heats;
};

using Failures = std::map<Configuration, Measurement>;

// The screened candidates that are worth racing, with the current rows.
Lineup pick_lineup(const TaskContext& context, const Failures& disqualified);

}  // namespace hone
