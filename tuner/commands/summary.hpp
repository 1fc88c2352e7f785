#pragma once

#include <string>
#include <vector>

#include "tuner/tuning/task_report.hpp"

namespace hone {

// A table for each device, then the notes and where the files went.
std::string summary_text(const std::vector<TaskReport>& reports);

Json summary_json(const std::vector<TaskReport>& reports);

}  // namespace hone
