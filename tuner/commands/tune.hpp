#pragma once

#include <vector>

#include "tuner/clblast/clblast_provider.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/tuning/task_report.hpp"

namespace hone {

// What `hone tune` is asked to tune, and where.
struct TuneCommand {
  std::vector<std::string> families;
  std::string precisions = "all";
  std::filesystem::path spec;
  std::filesystem::path tree;
  DeviceOptions devices;
  ClblastOptions clblast;
  TuneOptions options;
  bool json = false;
};

// Returns the exit status, or throws an Error.
int run_tune(const TuneCommand& command);

// The same up to its summary.
std::vector<TaskReport> tune(const TuneCommand& command);

// Explains a failure on standard error where no task has.
int exit_status_of(const std::vector<TaskReport>& reports);

}  // namespace hone
