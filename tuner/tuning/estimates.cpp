#include "tuner/tuning/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "database/lookup.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {

Estimates::Estimates(const TaskPlan& plan)
    : plan_(&plan), best_ms_(plan.problems.size()), best_(plan.problems.size()) {
  for (std::size_t problem = 0; problem < best_.size(); ++problem) {
    std::vector<std::size_t>& order = by_likeness_.emplace_back(best_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t other) {
      return other == problem ? -1 : distance(problem, other);
    });
  }
}

double Estimates::distance(std::size_t a, std::size_t b) const {
  return database::detail::distance(plan_->problems[a].sizes, plan_->problems[b].sizes);
}

void Estimates::learn(const Measurement& measurement) {
  if (!plan_->is_safe(measurement.values)) return;
  for (std::size_t problem = 0; problem < best_.size(); ++problem) {
    const double measured_ms = measurement.time_at(problem);
    if (measured_ms == 0 || (best_ms_[problem] > 0 && measured_ms >= best_ms_[problem])) continue;
    best_ms_[problem] = measured_ms;
    best_[problem] = measurement.values;
  }
}

double Estimates::time_ms(const Measurement& measurement, std::size_t problem) const {
  // So that a guess does not tie with a measured time.
  constexpr double kDoubt = 1.05;
  for (const std::size_t timed : by_likeness_[problem]) {
    if (best_ms_[timed] == 0) continue;
    const double growth = plan_->problems[problem].work / plan_->problems[timed].work;
    for (const std::size_t other : by_likeness_[timed]) {
      const double measured_ms = measurement.time_at(other);
      if (measured_ms == 0 || best_ms_[other] == 0) continue;
      return growth * measured_ms *
             (other == timed ? 1 : kDoubt * best_ms_[timed] / best_ms_[other]);
    }
  }
  return measurement.time_ms;
}

double Estimates::score_ms(const Measurement& measurement, std::size_t row) const {
  std::vector<double> times_ms;
  for (std::size_t problem = 0; problem < best_.size(); ++problem) {
    if (plan_->row_of(problem) == row) times_ms.push_back(time_ms(measurement, problem));
  }
  return geometric_mean(times_ms);
}

double Estimates::overall_ms(const Measurement& measurement) const {
  double sum = 0;
  double calls = 0;
  for (std::size_t i = 0; i < best_.size(); ++i) {
    const bool is_able = plan_->problems[plan_->row_of(i)].allows(measurement.values);
    const double slowdown = is_able ? 1 : kSlowdownIfUnable;
    sum += plan_->problems[i].calls * std::log(slowdown * time_ms(measurement, i));
    calls += plan_->problems[i].calls;
  }
  return std::exp(sum / calls);
}

std::vector<const Measurement*> fastest_first(
    const std::vector<const Measurement*>& measurements,
    const std::function<double(const Measurement&)>& score_ms, double lag) {
  std::multimap<double, const Measurement*> ranked;
  for (const Measurement* tried : measurements) ranked.emplace(score_ms(*tried), tried);
  std::vector<const Measurement*> fastest;
  for (const auto& [score, tried] : ranked) {
    if (score <= lag * ranked.begin()->first) fastest.push_back(tried);
  }
  return fastest;
}

std::vector<Configuration> fast_and_varied(const std::vector<const Measurement*>& fastest,
                                           std::size_t count) {
  std::set<std::size_t> places;
  std::set<std::pair<std::size_t, std::int64_t>> values_seen;
  for (std::size_t place = 0; place < fastest.size() && places.size() < count; ++place) {
    const std::size_t seen_before = values_seen.size();
    const Configuration& values = fastest[place]->values;
    for (std::size_t i = 0; i < values.size(); ++i) values_seen.emplace(i, values[i]);
    if (2 * place <= count || values_seen.size() > seen_before) places.insert(place);
  }
  for (std::size_t place = 0; place < fastest.size() && places.size() < count; ++place)
    places.insert(place);
  std::vector<Configuration> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places) chosen.push_back(fastest[place]->values);
  return chosen;
}

}  // namespace hone
