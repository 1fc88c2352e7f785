#pragma once

#include <array>
#include <functional>
#include <map>

#include "tuner/pool/pool.hpp"
#include "tuner/tuning/journal.hpp"

namespace hone {

// A number for each kind of job, in the order of `Job::request`.
enum JobKind { kScreening, kRacing, kVerifying };
using ByJobKind = std::array<double, 3>;

// What a task's work has cost in this run, in seconds for which it held a worker.
struct Effort {
  ByJobKind counts = {};  // of candidates screened, races held and routines verified
  ByJobKind seconds = {};
  double candidates_s = 0;  // of screening, less setting up and waiting for the device
  double running_s = 0;     // of work that has not ended
};

// Sends one task's work to the pool, and sees each outcome into its journal.
class Dispatcher {
 public:
  Dispatcher(Pool& pool, std::size_t group, std::shared_ptr<const Workload> workload,
             Journal& journal);

  void screen(const std::vector<Configuration>& candidates, ScreenRequest request,
              std::optional<double> compile_patience_s,
              const std::function<void(const Measurement&)>& on_outcome);
  void race(const std::vector<Configuration>& entrants, const RaceRequest& request);
  void verify(const Configuration& values, const VerifyRequest& request,
              const std::string& library);

  bool is_running(const std::string& work) const { return running_.contains(work); }
  std::size_t running_orders() const { return orders_.size(); }
  // Whether earlier runs died so often during this work that it should have the pool to itself.
  bool is_suspect(const std::string& work) const;
  void cancel_all();

  // Set once it is clear that no candidate can work.
  const std::string& error() const { return error_; }
  // Since the task began, with the runs before this one.
  double seconds() const { return pool_.seconds() - began_s_; }
  // Of the workers' time in this run.
  double cost_s() const { return cost_s_; }
  Effort effort() const;

 private:
  bool is_given_up(const std::string& work) const;
  void submit(WorkOrder order, const std::vector<std::string>& works);

  Pool& pool_;
  std::size_t group_;
  std::shared_ptr<const Workload> workload_;
  Journal& journal_;
  std::map<std::string, bool> running_;        // work -> whether a worker has had it
  std::map<std::size_t, std::size_t> orders_;  // ticket -> the pool's number
  std::map<std::size_t, double> started_s_;    // by ticket
  Effort effort_;
  std::size_t next_ticket_ = 0;
  std::string error_;
  double began_s_;  // by the pool's clock
  double cost_s_ = 0;
};

}  // namespace hone
