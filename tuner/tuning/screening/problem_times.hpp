#pragma once

#include "tuner/tuning/task_plan.hpp"

namespace hone {

// What the screening has shown about each of a list of problems.
class TimesByProblem {
 public:
  // What a row counts as, beside the best, at a problem that it cannot run.
  static constexpr double kSlowdownIfUnable = 10;

  explicit TimesByProblem(const TaskPlan& plan);

  void learn(const Measurement& measurement);

  // 0 while nothing has been timed there.
  double best_ms(std::size_t problem) const { return best_ms_[problem]; }
  const Configuration& best(std::size_t problem) const { return best_[problem]; }

  // All problems, from this one to the least similar.
  const std::vector<std::size_t>& by_likeness(std::size_t problem) const {
    return by_likeness_[problem];
  }
  double distance(std::size_t a, std::size_t b) const;

  static double time_at(const Measurement& measurement, std::size_t problem) {
    return problem < measurement.problem_ms.size() ? measurement.problem_ms[problem] : 0;
  }
  // Against the best. Where it was not timed, a little more than at the most similar problem.
  double slowdown(const Measurement& measurement, std::size_t problem) const;
  // The geometric mean of its times, measured or estimated so, by the problems' weights.
  double mean_ms(const Measurement& measurement) const;

 private:
  const TaskPlan& plan_;
  std::vector<double> best_ms_;
  std::vector<Configuration> best_;
  std::vector<std::vector<std::size_t>> by_likeness_;
};

}  // namespace hone
