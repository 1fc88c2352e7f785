#pragma once

#include <optional>

#include "results/result.hpp"
#include "tuner/tuning/dispatcher.hpp"
#include "tuner/tuning/task_plan.hpp"

namespace hone {

// What the phases of one task share.
struct TaskContext {
  const TaskPlan& plan;
  const Workload& workload;  // the plan's
  Journal& journal;
  Dispatcher& dispatcher;
  std::size_t workers = 1;
  std::vector<Configuration> retries;  // they timed out under a shorter limit
  // The best of a similar precision, whose search has been over the same configurations.
  std::vector<Configuration> forerunners = {};
  double race_share = 1;  // of the usual finalists and length, which a tight budget cannot afford
};

// The last part of a task, which names the winner.
class Decision {
 public:
  virtual ~Decision() = default;

  // Acts on the outcomes that have come in.
  virtual void update() {}
  virtual bool is_done() const = 0;
  // Whether the result is complete without the work that is left.
  virtual bool lacks_only_extras() const { return false; }
  // Whether all that is left is the library's check, which times nothing.
  virtual bool is_verifying() const { return false; }
  // The winner, unless one of the checks that are left rejects it. Null while that is open.
  virtual const Configuration* likely_winner() const { return nullptr; }
  virtual ByJobKind work_left() const = 0;
  // Sends off one piece of work. False if there is none to send now.
  virtual bool dispatch() = 0;
  // Fills in the measurements and the winner, from what is known by now. Returns why there is no
  // winner, if there is none.
  virtual std::optional<std::string> conclude(Result& result) = 0;
  virtual std::size_t evaluations() const = 0;
};

}  // namespace hone
