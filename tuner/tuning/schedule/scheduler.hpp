#pragma once

#include <list>

#include "tuner/tuning/schedule/console.hpp"
#include "tuner/tuning/schedule/time_left.hpp"
#include "tuner/tuning/task.hpp"

namespace hone {

// Ends each search when the rest of the budget is needed for what follows it.
void keep_budget(std::list<Task>& tasks, const TimeLeft& left, double budget_s, double elapsed_s);

// Shares the pool among the tasks until all have ended, the budget is spent or a signal comes.
// The budget counts by the pool's clock.
void run_tasks(std::list<Task>& tasks, Pool& pool, const TuneOptions& options, Console& console);

}  // namespace hone
