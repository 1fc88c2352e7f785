#pragma once

#include <functional>

#include "tuner/tuning/task_plan.hpp"

namespace hone {

// The best screened time at each of a task's problems, and a candidate's likely time at those
// where it was not timed. Problems and rows are known by their places in the plan.
class Estimates {
 public:
  // What a row counts as, beside the best, at a problem that it cannot run.
  static constexpr double kSlowdownIfUnable = 10;

  explicit Estimates(const TaskPlan& plan);

  void learn(const Measurement& measurement);

  // 0 while nothing has been timed there.
  double best_ms(std::size_t problem) const { return best_ms_[problem]; }
  const Configuration& best(std::size_t problem) const { return best_[problem]; }

  // All problems, from this one to the least similar.
  const std::vector<std::size_t>& by_likeness(std::size_t problem) const {
    return by_likeness_[problem];
  }
  double distance(std::size_t a, std::size_t b) const;

  // Without a measured time, it is taken to be as far behind the best as it was at the most similar
  // problem. Where nothing has been timed, times are taken to grow with the work.
  double time_ms(const Measurement& measurement, std::size_t problem) const;
  // The geometric mean of those times over the problems that the row serves.
  double score_ms(const Measurement& measurement, std::size_t row) const;
  // The same over all problems, by their weights.
  double overall_ms(const Measurement& measurement) const;

 private:
  const TaskPlan* plan_;
  std::vector<double> best_ms_;
  std::vector<Configuration> best_;
  std::vector<std::vector<std::size_t>> by_likeness_;
};

// Those whose score is at most `lag` times the least, in its order.
std::vector<const Measurement*> fastest_first(
    const std::vector<const Measurement*>& measurements,
    const std::function<double(const Measurement&)>& score_ms, double lag = 1e9);

// The fastest are often one design in trivial variations, while another is better at other sizes.
// So half the places go first to the fastest that bring a new value of some parameter.
std::vector<Configuration> fast_and_varied(const std::vector<const Measurement*>& fastest,
                                           std::size_t count);

}  // namespace hone
