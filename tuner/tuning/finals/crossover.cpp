#include "tuner/tuning/finals/crossover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tuner/tuning/finals/ranking.hpp"

namespace hone {

Crossover::Crossover(TaskContext& context) : context_(context) {
  const std::int64_t above = context.plan.options.single_size
                                 ? largest_of(context.plan.sizes)
                                 : context.workload.family.parameters[0].values.back();
  methods_ = {{0}, {above + 1}};
}

std::vector<Crossover::Duel> Crossover::duels() const {
  std::vector<Duel> raced;
  for (const PlannedProblem& problem : plan_.problems) {
    const RaceRecord* record = context_.journal.find_race(problem.sizes, methods_);
    if (record == nullptr) break;
    raced.push_back({largest_of(problem.sizes), record,
                     find_ok(record->race.measurements, methods_[1]),
                     find_ok(record->race.measurements, methods_[0])});
  }
  return raced;
}

bool Crossover::needs_more() const {
  constexpr std::size_t kLeadsToBeSure = 4;
  constexpr double kClearLead = 1.15;
  constexpr double kLongestMs = 300;
  const std::vector<Duel> raced = duels();
  if (raced.size() == plan_.problems.size()) return false;
  std::size_t lead = 0;
  for (const Duel& duel : raced) {
    if (duel.first == nullptr || duel.second == nullptr) return false;
    lead = duel.first->time_ms > kClearLead * duel.second->time_ms ? lead + 1 : 0;
  }
  return is_sweep(plan_.options.search) || raced.empty() ||
         (lead < kLeadsToBeSure && raced.back().first->time_ms <= kLongestMs);
}

bool Crossover::is_done() const {
  return context_.dispatcher.running_orders() == 0 && !needs_more();
}

// The library compiles each method once, as it does to verify a routine. A size then takes about as
// long as a candidate, and the winner is seldom clear before half of them.
ByJobKind Crossover::usual_work(const TaskPlan& plan) {
  return {static_cast<double>(plan.problems.size()) / 2, 0, 2};
}

ByJobKind Crossover::work_left() const {
  const std::size_t raced = duels().size();
  if (raced == 0) return usual_work(plan_);
  return {static_cast<double>(plan_.problems.size() - raced) / 2, 0, 0};
}

bool Crossover::dispatch() {
  constexpr std::size_t kSizesAtOnce = 3;
  if (!needs_more()) return false;
  // The library compiles for each method, which the driver's cache then spares other workers. So
  // the first two sizes go together, and each begins with another method. On a CPU, workers could
  // only hold each other up.
  const std::size_t next = duels().size();
  const std::size_t count = plan_.device.is_host ? 1 : next == 0 ? 2 : kSizesAtOnce;
  for (std::size_t i = next; i < std::min(next + count, plan_.problems.size()); ++i) {
    const NamedValues& sizes = plan_.problems[i].sizes;
    if (context_.dispatcher.is_running(work_name(sizes)) ||
        context_.journal.find_race(sizes, methods_) != nullptr)
      continue;
    context_.dispatcher.race({methods_[i % 2], methods_[1 - i % 2]}, {sizes, 0.02});
    return true;
  }
  return false;
}

std::optional<std::string> Crossover::conclude(Result& result) {
  const std::vector<Duel> raced = duels();
  if (raced.empty()) return "nothing was measured";
  for (const Duel& duel : raced) {
    result.races.push_back(duel.record->race);
    if (duel.first != nullptr && duel.second != nullptr) continue;
    const auto failed = std::ranges::find_if_not(duel.record->race.measurements, &Measurement::ok);
    if (failed == duel.record->race.measurements.end()) return duel.record->warning;
    return fmt::format("a method failed at size {} with {}: {}", duel.size, name_of(failed->status),
                       failed->detail);
  }

  // Those beyond the first value above the raced sizes would all get that one's time.
  std::set<std::int64_t> thresholds;
  for (const std::int64_t value : context_.workload.family.parameters[0].values) {
    thresholds.insert(value);
    if (value > raced.back().size) break;
  }
  if (plan_.known.baseline) thresholds.insert(plan_.known.baseline->values[0]);

  std::vector<Standing> standings;
  for (const std::int64_t threshold : thresholds) {
    std::vector<Measurement> chosen;
    std::int64_t samples = 0;
    for (const Duel& duel : raced)
      samples += chosen.emplace_back(duel.size < threshold ? *duel.first : *duel.second).samples;
    const Standing& standing = standings.emplace_back(standing_of({threshold}, chosen));
    result.measurements.push_back(
        {{threshold}, Status::kOk, standing.score_ms, standing.error, samples, {}, "", 0, 0});
  }
  // Neighbouring thresholds differ at one size only.
  const Ranking ranking =
      choose_winner(standings, plan_.known.incumbent(), 0.01 / static_cast<double>(raced.size()));
  const TuneOptions& options = plan_.options;
  const bool may_be_cut = !options.single_size && (options.evaluations || !options.sizes.empty()) &&
                          raced.back().size < context_.workload.family.parameters[0].values.back();
  result.search_finished = result.complete && (!may_be_cut || raced.size() < plan_.problems.size());
  result.winner = ranking.winner.values;
  result.ties = ranking.ties;
  result.baseline = plan_.known.baseline;
  if (result.baseline) {
    result.baseline->speedup =
        std::ranges::find(standings, result.baseline->values, &Standing::values)->score_ms /
        ranking.winner.score_ms;
  }
  result.notes.push_back(fmt::format("times are geometric means over {} sizes from {} to {}",
                                     raced.size(), raced.front().size, raced.back().size));
  return std::nullopt;
}

}  // namespace hone
