#pragma once

#include <vector>

#include "tuner/tuning/task.hpp"

namespace hone {

// `hone tune` up to its summary.
std::vector<TaskReport> tune(const TuneOptions& options);

// Explains a failure on standard error where no task has.
int exit_status_of(const std::vector<TaskReport>& reports);

}  // namespace hone
