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
  // The row that other vendors get for this problem. A search may find only rows that they cannot
  // run, so unless this one is timed, the defaults lose it when the result replaces an older one.
  std::optional<Configuration> portable;

  // The row that stays unless it is beaten beyond noise.
  std::optional<Configuration> incumbent() const;
};

struct PlannedProblem {
  NamedValues sizes;
  double calls = 1;
  double work = 1;
  std::vector<Rule> rules = {};
  KnownStart known = {};

  bool allows(const Configuration& values) const;
};

// How likely the database's rows are to win again.
enum class Trust {
  kNone,       // the user's sizes may lie far from those that they were tuned for
  kSome,       // they are other devices'
  kInherited,  // they were tuned on this device or its architecture
};

using RowsByFamily = std::map<std::string, NamedValues>;

// The question that a task answers: a family in one precision on one device, at a list of problems.
struct TaskPlan {
  // Throws Skipped, or an Error if the task cannot be done.
  TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
           Precision precision, const DeviceInfo& chosen);

  // Takes the rows of the families that this one borrows from: the `fresh` ones, else those of
  // stored results, else the database's. Then finds the journal and the rows to start from.
  void settle(const RowsByFamily& fresh);

  // With all that says which question it answers, and no measurement.
  Result blank_result() const;
  Conditions conditions() const;

  std::size_t row_of(std::size_t problem) const { return problem < row_count ? problem : 0; }
  const Hazard* hazard_of(const Configuration& values) const;
  bool is_safe(const Configuration& values) const { return hazard_of(values) == nullptr; }
  // Whether it could have been proposed, unlike a line that somebody put into the journal.
  bool is_candidate(const Configuration& values) const;
  // The memory that the device and the host both have.
  std::int64_t memory_bytes() const;
  // Whether a worker's buffers for the problem fit the device, and in so many bytes.
  bool fits_in(std::size_t problem, std::int64_t bytes) const;

  const TuneOptions& options;
  const KernelProvider& provider;
  const DeviceInfo& device;
  std::shared_ptr<Workload> workload;

  // Never empty. The first `row_count` get a row each. The others share the row of the first, as a
  // family's race sizes do.
  std::vector<PlannedProblem> problems;
  std::size_t row_count = 1;
  bool is_list = false;  // the result names each problem's row
  NamedValues sizes;     // that the result is filed under
  double space_size = 0;
  KnownStart known;  // for the overall row
  Trust trust = Trust::kSome;

  std::filesystem::path journal_file;
  std::vector<std::string> routines;  // that verify the winner
  bool times_library = false;         // at each problem, beside its row
  std::vector<std::string> notes;     // for the result

 private:
  void borrow(const RowsByFamily& fresh);
  NamedValues borrowed_row(const std::string& family, const RowsByFamily& fresh) const;
  NamedValues given_sizes();
  void choose_problems(const NamedValues& given);
  void choose_threshold_sizes(const NamedValues& given);
  void add_problem(const NamedValues& at, double calls = 1);
  void survey_space();
  KnownStart known_start(const PlannedProblem& problem, const NamedValues& asked) const;
};

}  // namespace hone
