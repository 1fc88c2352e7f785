#include "tuner/search/replay.hpp"

#include <map>

namespace hone {
namespace {

void note_outcome(Replayed& replayed, const Configuration& values, const Observation& outcome) {
  ++replayed.evaluations;
  if (!outcome.time_ms) {
    ++replayed.failures;
  } else if (!replayed.best_time_ms || *outcome.time_ms < *replayed.best_time_ms) {
    replayed.best_time_ms = outcome.time_ms;
    replayed.best = values;
    replayed.improvements.emplace_back(replayed.evaluations, *outcome.time_ms);
  }
}

}  // namespace

std::optional<double> Replayed::best_after(std::size_t count) const {
  std::optional<double> found;
  for (const auto& [evaluation, time_ms] : improvements) {
    if (evaluation <= count) found = time_ms;
  }
  return found;
}

Replayed replay(Search& search, const std::function<Observation(const Configuration&)>& evaluate,
                ReplayLimits limits) {
  Replayed replayed;
  std::multimap<double, std::pair<Configuration, Observation>> pending;  // by when they finish
  double now_s = 0;
  bool has_converged = false;
  const auto may_start = [&] {
    return pending.size() < limits.jobs &&
           replayed.evaluations + pending.size() < limits.evaluations && !has_converged;
  };
  while (true) {
    while (may_start()) {
      const std::optional<Configuration> values = search.propose();
      if (!values) break;
      const Observation outcome = evaluate(*values);
      pending.emplace(now_s + outcome.cost_s, std::pair(*values, outcome));
    }
    if (pending.empty()) return replayed;
    const auto finished = pending.extract(pending.begin());
    const auto& [values, outcome] = finished.mapped();
    now_s = finished.key();
    search.observe(values, outcome);
    note_outcome(replayed, values, outcome);
    if (!limits.until_converged) continue;
    limits.until_converged->add(outcome.time_ms, outcome.error);
    has_converged = has_converged || limits.until_converged->converged();
  }
}

}  // namespace hone
