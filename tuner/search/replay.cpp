#include "tuner/search/replay.hpp"

#include <map>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tuner/search/recorded_space.hpp"

namespace hone {
namespace {

void note_outcome(Replayed& replayed, const Configuration& values, const Observation& outcome) {
  ++replayed.evaluations;
  replayed.cost_s += outcome.cost_s;
  if (!outcome.time_ms) {
    ++replayed.failures;
  } else if (!replayed.best_time_ms || *outcome.time_ms < *replayed.best_time_ms) {
    replayed.best_time_ms = outcome.time_ms;
    replayed.best = values;
    replayed.improvements.emplace_back(replayed.evaluations, *outcome.time_ms);
  }
}

void print_replay_json(const RecordedSpace& recorded, const Replayed& replayed) {
  const double optimum_ms = *recorded.best_time_ms();
  const Json document = Json::object({{"evaluations", replayed.evaluations},
                                      {"failures", replayed.failures},
                                      {"best_time_ms", *replayed.best_time_ms},
                                      {"optimum_time_ms", optimum_ms},
                                      {"efficiency", optimum_ms / *replayed.best_time_ms},
                                      {"parameters", name_values(recorded.names, replayed.best)}});
  fmt::print("{}\n", trim(document.pretty()));
}

void print_replay_text(const RecordedSpace& recorded, const Replayed& replayed) {
  const double optimum_ms = *recorded.best_time_ms();
  fmt::print(
      "{}",
      format_table(
          {{"Tried", fmt::format("{} of {} configurations, of which {} failed",
                                 replayed.evaluations, recorded.time_ms.size(), replayed.failures)},
           {"Best", fmt::format("{}, at evaluation {}", format_time(*replayed.best_time_ms),
                                replayed.improvements.back().first)},
           {"Optimum", format_time(optimum_ms)},
           {"Efficiency", fmt::format("{:.3f}", optimum_ms / *replayed.best_time_ms)},
           {"Parameters", printable(to_text(name_values(recorded.names, replayed.best)))}}));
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

int run_replay(const ReplayOptions& options) {
  const RecordedSpace recorded = read_recorded_space(options.path);
  const Replayed replayed =
      replay(*make_search(options.search, recorded.space(), options.seed),
             [&](const Configuration& values) { return Observation{recorded.time_ms.at(values)}; },
             {.evaluations = options.evaluations, .jobs = options.jobs});
  if (!replayed.best_time_ms) {
    throw Error("{}: every configuration tried had failed ({} of {})", options.path.string(),
                replayed.evaluations, recorded.time_ms.size());
  }
  if (options.json) {
    print_replay_json(recorded, replayed);
  } else {
    print_replay_text(recorded, replayed);
  }
  return 0;
}

}  // namespace hone
