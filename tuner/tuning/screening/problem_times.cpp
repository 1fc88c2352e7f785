#include "tuner/tuning/screening/problem_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "database/lookup.hpp"

namespace hone {

TimesByProblem::TimesByProblem(const TaskPlan& plan)
    : plan_(plan), best_ms_(plan.problems.size()), best_(plan.problems.size()) {
  for (std::size_t problem = 0; problem < best_.size(); ++problem) {
    std::vector<std::size_t>& order = by_likeness_.emplace_back(best_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t other) {
      return other == problem ? -1 : distance(problem, other);
    });
  }
}

double TimesByProblem::distance(std::size_t a, std::size_t b) const {
  return database::detail::distance(plan_.problems[a].sizes, plan_.problems[b].sizes);
}

void TimesByProblem::learn(const Measurement& measurement) {
  if (plan_.hazard_of(measurement.values) != nullptr) return;
  for (std::size_t problem = 0; problem < best_.size(); ++problem) {
    const double time_ms = time_at(measurement, problem);
    if (time_ms == 0 || (best_ms_[problem] > 0 && time_ms >= best_ms_[problem])) continue;
    best_ms_[problem] = time_ms;
    best_[problem] = measurement.values;
  }
}

double TimesByProblem::slowdown(const Measurement& measurement, std::size_t problem) const {
  constexpr double kDoubt = 1.05;
  for (const std::size_t other : by_likeness_[problem]) {
    const double time_ms = time_at(measurement, other);
    if (time_ms > 0 && best_ms_[other] > 0)
      return time_ms / best_ms_[other] * (other == problem ? 1 : kDoubt);
  }
  return kSlowdownIfUnable;
}

double TimesByProblem::mean_ms(const Measurement& measurement) const {
  double sum = 0;
  double calls = 0;
  for (std::size_t i = 0; i < best_.size(); ++i) {
    const PlannedProblem& problem = plan_.problems[i];
    if (best_ms_[i] == 0) continue;
    sum += problem.calls *
           std::log(best_ms_[i] * (problem.allows(measurement.values) ? slowdown(measurement, i)
                                                                      : kSlowdownIfUnable));
    calls += problem.calls;
  }
  return calls > 0 ? std::exp(sum / calls) : measurement.time_ms;
}

}  // namespace hone
