#pragma once

#include <optional>

#include "results/result.hpp"
#include "tuner/tuning/dispatcher.hpp"
#include "tuner/tuning/options.hpp"

namespace hone {

// What the phases of one task share.
struct TaskContext {
  const TuneOptions& options;
  const DeviceInfo& device;
  const Workload& workload;
  Journal& journal;
  Dispatcher& dispatcher;
  NamedValues sizes;
  bool sizes_given = false;  // by the user
  std::size_t workers = 1;
  bool verifies = false;

  // The row that the device gets today, else the description's defaults; none if it cannot run.
  std::optional<Baseline> baseline;
  std::vector<Configuration> starting_points;

  const Hazard* hazard_of(const Configuration& values) const {
    return workload.family.find_hazard(workload.kernel_set, values, workload.precision,
                                       options.gemm_only);
  }

  // The row that stays unless it is beaten beyond noise.
  std::optional<Configuration> incumbent() const {
    if (!baseline || baseline->level == "fallback") return std::nullopt;
    return baseline->values;
  }
};

// The last part of a task, which names the winner.
class Decision {
 public:
  virtual ~Decision() = default;

  virtual bool is_done() = 0;
  // Whether all that is left is the library's check, which times nothing.
  virtual bool is_verifying() const { return false; }
  // Sends off one piece of work. False if there is none to send now.
  virtual bool dispatch() = 0;
  // Fills in the measurements and the winner, from what is known by now. Returns why there is no
  // winner, if there is none.
  virtual std::optional<std::string> conclude(Result& result) = 0;
  virtual std::size_t evaluations() const = 0;
};

}  // namespace hone
