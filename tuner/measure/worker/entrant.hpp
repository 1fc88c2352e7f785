#pragma once

#include "tuner/measure/worker/checker.hpp"

namespace hone {

// One candidate of a job, as it is checked and timed. A Rejection is thrown when it fails.
class Entrant {
 public:
  // `index` is its place in the job.
  Entrant(Supervisor& supervisor, std::size_t index, Configuration values, Program program);

  // From now on it runs with this runner, on these buffers. A shorter time means that the timer
  // lies.
  void move_to(std::unique_ptr<Runner> runner, Buffers& buffers, double shortest_possible_ms);

  // Runs once on fresh buffers, and looks at the guards. The caller has the turn.
  void run_first();
  // Each takes a turn of its own, and compares the outputs. The second runs many times before it
  // looks, for a kernel that goes wrong once it has run a while, or spoils its input.
  void check(const Checker& checker);
  void check_after_repeats(const Checker& checker, double repeat_s, Checker::Extent extent);

  void sample(const BurstRule& rule);
  // Samples until the search knows enough.
  void screen(double best_ms, std::int64_t least_samples, const Settings& settings);
  // Puts the samples' time and spread into the measurement.
  void sum_up(bool times_launches_apart);

  // Only the first outcome counts.
  void report();
  void reject(const Rejection& rejection);

  const Program& program() const { return program_; }
  const std::vector<double>& samples_ms() const { return samples_ms_; }
  bool is_reported() const { return is_reported_; }

  Measurement measurement;

 private:
  void announce(Step step) { supervisor_->begin(step, index_); }
  void require_guards() const;
  void compare(const Checker& checker, Checker::Extent extent);

  Supervisor* supervisor_;
  std::size_t index_;
  Program program_;
  std::unique_ptr<Runner> runner_;
  Buffers* buffers_ = nullptr;
  double shortest_possible_ms_ = 0;
  RunTime first_;
  double run_ms_ = 0;  // the latest estimate
  std::vector<double> samples_ms_;
  std::vector<std::vector<double>> launch_samples_ms_;  // for each launch
  bool is_reported_ = false;
};

}  // namespace hone
