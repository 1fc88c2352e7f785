#pragma once

#include "tuner/tuning/finals/library_timing.hpp"

namespace hone {

// From the finals to a result file.

void fill_in_measurements(const TaskContext& context, const Lineup& lineup,
                          const Failures& failures, Result& result);

// The board must have a leader. Also adds the races, the speed-up and the notes on them. Returns
// why there is no result after all, if there is none.
std::optional<std::string> fill_in_winners(const TaskContext& context, const Lineup& lineup,
                                           const Scoreboard& board, Result& result);

std::string why_none_worked(const std::vector<Measurement>& measurements);

}  // namespace hone
