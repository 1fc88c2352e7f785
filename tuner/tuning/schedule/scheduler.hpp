#pragma once

#include <list>

#include "tuner/tuning/schedule/console.hpp"
#include "tuner/tuning/task.hpp"

namespace hone {

// Shares the pool among the tasks until all have ended, the budget is spent or a signal comes.
// The budget counts by the pool's clock.
void run_tasks(std::list<Task>& tasks, Pool& pool, const TuneOptions& options, Console& console);

}  // namespace hone
