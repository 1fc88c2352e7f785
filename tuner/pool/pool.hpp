#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>

#include "tuner/pool/blame.hpp"
#include "tuner/pool/workers.hpp"

namespace hone {

struct PoolOptions {
  std::size_t workers = 1;
  double compile_timeout_s = 60;
  double run_timeout_s = 10;
  // The device allows few processes, so a worker counts until it has really gone.
  bool contexts_are_scarce = false;
  std::size_t cores = SIZE_MAX;  // a worker that waits for the device needs none
  std::function<void(const std::string&)> tell = [](const std::string&) {};
};

// Devices that are the same model, so that a job may run on any of them.
using DeviceGroup = std::vector<DeviceInfo>;

struct WorkOrder {
  Job job;
  std::size_t group = 0;
  bool alone = false;  // nothing else may run meanwhile
  // A compile that takes longer is abandoned, without counting as a failure.
  std::optional<double> compile_patience_s;

  // Once, just before a worker first gets it.
  std::function<void()> on_start;
  // Once for each candidate, unless the order fails or is cancelled.
  std::function<void(const Measurement&)> on_outcome;
  // Last, unless it is cancelled. With an error, no candidate of the workload can work.
  std::function<void(const std::string& error, const std::string& warning)> on_end;
};

// Worker processes that compile at the same time and take turns on the devices. It enforces the
// time limits, and replaces workers that die or can no longer be trusted.
class Pool {
 public:
  Pool(Workers& workers, std::vector<DeviceGroup> groups, const PoolOptions& options);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Whether an order would start at once.
  bool has_room() const;
  bool is_idle() const;
  std::size_t worker_count() const { return options_.workers; }
  double seconds() const { return workers_.seconds(); }

  // Has a worker compare the group's timer with the host's clock, and waits for it. From then on
  // the group's workers use the clock that it returns. Call it before any order.
  Timer check_timer(std::size_t group);

  // Returns a number to cancel it by.
  std::size_t submit(WorkOrder order);
  void cancel(std::size_t order_id);

  // Waits briefly for news from the workers, and acts on it. Outcomes and ends come only in here.
  void advance();

 private:
  struct OpenOrder {
    WorkOrder order;
    Blame blame;
    std::size_t attempts = 1;  // queued or running
  };

  struct Attempt {
    std::size_t order_id = 0;
    std::vector<Configuration> candidates;
    bool needs_new_worker = false;
  };

  enum class State { kIdle, kPreparing, kWaiting, kHasTurn, kCopying };

  struct Slot {
    std::size_t id = 0;
    std::size_t group = 0;
    const DeviceInfo* device = nullptr;
    std::optional<Timer> opened;  // once it has its device, the clock that it times with
    State state = State::kIdle;
    Turn turn = Turn::kCheck;  // that it waits for or has
    bool went_ahead = false;   // of others that had waited longer
    bool killed = false;       // it keeps its turn until it has really gone
    std::size_t jobs_done = 0;
    std::set<std::size_t> known_workloads;
    const Workload* last_workload = nullptr;

    std::optional<Attempt> attempt;
    std::set<std::size_t> finished;  // of the attempt's candidates
    Step step = Step::kSetup;
    std::optional<std::size_t> candidate;
    double step_began_s = 0;
  };

  double seconds_in_step(const Slot& slot) const { return seconds() - slot.step_began_s; }
  std::size_t busy_count() const;
  std::size_t alive_count() const;
  bool may_start() const;
  void start_queued();
  Slot* idle_slot_for(const WorkOrder& order);
  bool make_room();
  Slot& spawn(std::size_t group);
  void start(Slot& slot, Attempt attempt);

  void handle(const WorkerLine& line);
  void handle(Slot& slot, const Report& report);
  void end_attempt(Slot& slot, const Verdict& verdict, const std::string& warning);
  static std::vector<Configuration> unfinished(const Slot& slot);
  void retire(Slot& slot);

  // In turns.cpp.
  void grant_turns();
  double place_in_line(const Slot& slot) const;
  bool is_in_the_way(const Slot& other, const Slot& slot) const;

  // In mishaps.cpp.
  void enforce_time_limit(Slot& slot);
  void judge(Slot& slot, Status status, const std::string& detail);
  bool make_do_without(Slot& slot);
  // Ends the worker and queues what it had left, with no blame on anybody.
  void excuse(Slot& slot);
  void start_over_after_sleep();

  Workers& workers_;
  std::vector<DeviceGroup> groups_;
  PoolOptions options_;
  std::list<Slot> slots_;
  std::map<std::size_t, OpenOrder> orders_;
  std::deque<Attempt> queue_;
  std::map<std::shared_ptr<const Workload>, std::size_t> workload_ids_;
  std::map<const Workload*, int> reference_failures_;  // since a job of it last ended well
  std::size_t next_id_ = 0;
  std::size_t sleeps_seen_;
  bool any_has_opened_ = false;
  double rest_until_s_ = 0;  // no work starts before
};

}  // namespace hone
