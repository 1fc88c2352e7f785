#pragma once

#include <functional>
#include <memory>

#include "tables/known_rows.hpp"
#include "tuner/tuning/screening.hpp"

namespace hone {

// How a task ended.
struct TaskReport {
  enum class Ending { kComplete, kPartial, kSkipped, kFailed };

  std::string family;
  Precision precision = Precision::kSingle;
  DeviceIdentity device;
  Ending ending = Ending::kFailed;
  std::string reason;            // for skipping or failing
  std::optional<Result> result;  // if complete or partial
  std::filesystem::path file;
  std::size_t evaluations = 0;
  std::size_t reused = 0;                       // of those, from the journal
  std::map<std::string, std::size_t> failures;  // by status
  std::string rate_unit;
  std::optional<double> rate;
  double worker_seconds = 0;
};

// What all tasks of a run share.
struct TaskSetting {
  const TuneOptions& options;
  std::string kernel_set;
  KnownRows known_rows;
  std::string why_no_library;  // empty if CLBlast's library can be loaded
  std::size_t workers = 1;
  std::function<void(const std::string&)> tell;
};

// Tunes one family in one precision on one model of device.
class Task {
 public:
  // Ends at once if it is clear without the device that it cannot be done.
  Task(const TaskSetting& setting, const Family& family, Precision precision,
       const DeviceInfo& device, std::size_t group);

  // Tasks that must end before this one starts.
  void borrow_from(Task& lender);
  bool lends() const { return lends_; }
  bool borrows() const { return !lenders_.empty(); }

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
  bool is_on_host() const { return device_.is_host; }
  // Neither done nor waiting for a lender.
  bool is_ready() const;
  bool is_deciding() const;
  bool is_verifying() const;
  std::size_t running_orders() const;
  double cost_s() const;
  double expected_gain() const;
  std::size_t evaluations() const;
  std::size_t expected_evaluations() const;
  std::int64_t worker_bytes() const;
  std::string name() const;
  const TaskReport& report() const { return report_; }

 private:
  struct Run;

  void plan(const Family& family);
  void start(Pool& pool);
  Result blank_result() const;
  NamedValues borrowed_row(const std::string& family) const;
  void find_known_rows(TaskContext& context) const;
  void finish(bool complete);
  void end(TaskReport::Ending ending, const std::string& reason);

  const TaskSetting& setting_;
  const DeviceInfo& device_;
  std::size_t group_;
  std::shared_ptr<Workload> workload_;
  NamedValues sizes_;
  bool sizes_given_ = false;
  std::vector<const Task*> lenders_;
  bool lends_ = false;
  bool hurried_ = false;
  bool done_ = false;
  std::shared_ptr<Run> run_;
  TaskReport report_;
};

}  // namespace hone
