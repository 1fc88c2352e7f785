#pragma once

#include <map>

#include "tuner/tuning/phases/phase.hpp"

namespace hone {

// The screened candidates worth racing, the most promising first, and the current row.
std::vector<Configuration> pick_finalists(const TaskContext& context,
                                          const std::map<Configuration, Measurement>& disqualified);

// The task's own sizes, then those of the family's race sizes that are quick enough to time.
std::vector<NamedValues> pick_race_sizes(const TaskContext& context,
                                         const std::vector<Configuration>& finalists);

}  // namespace hone
