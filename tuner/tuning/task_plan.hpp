#pragma once

#include <filesystem>
#include <memory>

#include "results/result.hpp"
#include "tuner/tuning/journal.hpp"
#include "tuner/tuning/kernel_provider.hpp"
#include "tuner/tuning/options.hpp"

namespace hone {

// Ends a task without counting as a failure.
struct Skipped {
  std::string why;
};

// What a task is to measure, as far as that is known without the device.
struct TaskPlan {
  // Throws Skipped, or an Error if the task cannot be done.
  TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
           Precision precision, const DeviceInfo& chosen);

  // Takes the rows of the families that this one borrows from: those of `fresh` results, else of
  // stored ones, else the database's. Then finds the rows to start from.
  void settle(const std::vector<const Result*>& fresh);

  // With all that says which question it answers, and no measurement.
  Result blank_result() const;
  Conditions conditions() const;

  const Hazard* hazard_of(const Configuration& values) const;
  // The row that stays unless it is beaten beyond noise.
  std::optional<Configuration> incumbent() const;

  const TuneOptions& options;
  const KernelProvider& provider;
  const DeviceInfo& device;
  std::shared_ptr<Workload> workload;
  NamedValues sizes;
  bool sizes_given = false;  // by the user
  std::filesystem::path file;
  std::vector<std::string> routines;  // that verify the winner

  // The device's current row, else the description's defaults; none if that cannot run.
  std::optional<Baseline> baseline;
  std::vector<Configuration> starting_points;

 private:
  void borrow(const std::vector<const Result*>& fresh);
  NamedValues borrowed_row(const std::string& family,
                           const std::vector<const Result*>& fresh) const;
  void require_a_candidate() const;
};

}  // namespace hone
