#pragma once

#include <functional>
#include <memory>

#include "tuner/tuning/phase.hpp"
#include "tuner/tuning/screening/screening.hpp"
#include "tuner/tuning/task_report.hpp"

namespace hone {

// What all tasks of a run share.
struct TaskSetting {
  const TuneOptions& options;
  const KernelProvider& provider;
  std::size_t workers = 1;
  std::function<void(const std::string&)> tell;
};

// Takes one family, in one precision and on one model of device, through its phases.
class Task {
 public:
  // Ends at once if it is clear without the device that it cannot be done.
  Task(const TaskSetting& setting, const Family& family, Precision precision,
       const DeviceInfo& device, std::size_t group);

  // This task needs the other's winner. It starts once that is likely, ends only after the other,
  // and starts again if another wins after all.
  void wait_for(Task& other);
  bool is_awaited() const { return is_awaited_; }
  const std::vector<const Task*>& awaited() const { return awaited_; }
  // The same family in a similar precision. If its search ends before this task starts, this one
  // begins with its best.
  void follow(const Task& other) { forerunner_ = &other; }
  // Call it before the task starts.
  void shorten_races(double share) { race_share_ = share; }

  // Sends off one piece of work, starting the task if need be. False if there is none to send now.
  bool dispatch(Pool& pool);
  // Moves on to the next phase if this one is over.
  void update();
  // Ends the search as soon as there is a candidate.
  void hurry();
  // Ends now, and saves the best so far.
  void stop(const std::string& why);

  bool is_done() const { return done_; }
  bool has_started() const { return run_ != nullptr; }
  bool is_on_host() const { return plan_ && plan_->device.is_host; }
  bool has_many_rows() const { return plan_ && plan_->row_count > 1; }
  bool is_threshold() const { return plan_ && plan_->workload->family.is_threshold; }
  // Neither done nor waiting for another.
  bool is_ready() const;
  bool is_deciding() const { return run_ && run_->decision; }
  bool is_verifying() const { return is_deciding() && run_->decision->is_verifying(); }
  std::size_t running_orders() const { return run_ ? run_->dispatcher.running_orders() : 0; }
  double cost_s() const { return run_ ? run_->dispatcher.cost_s() : report_.worker_seconds; }
  double expected_gain() const;
  std::size_t evaluations() const;
  double best_ms() const;  // 0 while nothing has worked
  double usual_evaluations() const { return Screening::usual_evaluations(*plan_); }
  Effort effort() const { return run_ ? run_->dispatcher.effort() : effort_; }
  ByJobKind work_left() const;  // a guess
  std::int64_t worker_bytes() const;
  const TaskReport& report() const { return report_; }

 private:
  // From its start to its end. The workers' scratch folder lasts as long.
  struct State {
    State(const TaskPlan& plan, Pool& pool, std::size_t group, std::size_t workers);
    ~State();

    Journal journal;
    Dispatcher dispatcher;
    TaskContext context;
    RowsByFamily borrowed;
    std::optional<Screening> screening;
    std::unique_ptr<Decision> decision;
  };

  const Configuration* likely_winner() const;
  RowsByFamily awaited_rows() const;
  const std::string& error() const;
  std::vector<Configuration> best_for(const TaskPlan& follower) const;
  void start(Pool& pool);
  void finish(bool complete);
  void end(TaskReport::Ending ending, const std::string& reason);

  const TaskSetting& setting_;
  std::size_t group_;
  std::optional<TaskPlan> plan_;
  std::vector<const Task*> awaited_;
  const Task* forerunner_ = nullptr;
  bool is_awaited_ = false;
  double race_share_ = 1;
  bool hurried_ = false;
  bool done_ = false;
  std::unique_ptr<State> run_;
  Effort effort_;  // once it is done
  TaskReport report_;
};

}  // namespace hone
