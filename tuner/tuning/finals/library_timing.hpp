#pragma once

#include "tuner/tuning/finals/scoreboard.hpp"

// Whole calls beside the library's: first at each problem, and then on the grids around them.
namespace hone {

// Those that the result is to hold, as far as they can be planned by now.
std::vector<std::pair<Configuration, VerifyRequest>> library_timings(const TaskContext& context,
                                                                     const Scoreboard& board);

void fill_in_call_times(const TaskContext& context, const Scoreboard& board, Result& result);

}  // namespace hone
