#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "results/result.hpp"
#include "space/space.hpp"
#include "tuner/tuning/journal.hpp"
#include "tuner/tuning/kernel_provider.hpp"
#include "tuner/tuning/options.hpp"

namespace hone {

// Ends a task without counting as a failure.
struct Skipped {
  std::string why;
};

// What the database holds for some sizes.
struct KnownStart {
  // The device's current row, else the description's defaults; none if that cannot run.
  std::optional<Baseline> baseline;
  std::vector<Configuration> starting_points;

  // The row that stays unless it is beaten beyond noise.
  std::optional<Configuration> incumbent() const;
  // Whether that row was tuned on this device or its architecture, and so is seldom beaten.
  bool is_inherited = false;
};

// One of a list of problems.
struct PlannedProblem {
  NamedValues sizes;
  double calls = 1;
  std::vector<Rule> rules;
  KnownStart known;

  bool allows(const Configuration& values) const;
};

using RowsByFamily = std::map<std::string, NamedValues>;

// What a task is to measure, as far as that is known without the device.
struct TaskPlan {
  // Throws Skipped, or an Error if the task cannot be done.
  TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
           Precision precision, const DeviceInfo& chosen);

  // Takes the rows of the families that this one borrows from: the `fresh` ones, else those of
  // stored results, else the database's. Then finds the rows to start from.
  void settle(const RowsByFamily& fresh);

  // With all that says which question it answers, and no measurement.
  Result blank_result() const;
  Conditions conditions() const;

  const Hazard* hazard_of(const Configuration& values) const;
  // Whether it could have been proposed, unlike a line that somebody put into the journal.
  bool is_candidate(const Configuration& values) const;

  const TuneOptions& options;
  const KernelProvider& provider;
  const DeviceInfo& device;
  std::shared_ptr<Workload> workload;
  NamedValues sizes;
  bool sizes_given = false;  // by the user
  double space_size = 0;     // at `sizes`
  std::filesystem::path file;
  std::vector<std::string> routines;  // that verify the winner
  std::vector<std::string> notes;     // for the result
  KnownStart known;
  // Empty unless a list is tuned. `sizes` are then the first one's.
  std::vector<PlannedProblem> problems;

 private:
  void borrow(const RowsByFamily& fresh);
  NamedValues borrowed_row(const std::string& family, const RowsByFamily& fresh) const;
  void choose_sizes();
  void survey_space();
  KnownStart known_start(const std::optional<NamedValues>& at) const;
};

}  // namespace hone
