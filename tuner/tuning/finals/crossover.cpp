#include "tuner/tuning/finals/crossover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/finals/ranking.hpp"

namespace hone {

Crossover::Crossover(TaskContext& context) : context_(context) {
  const std::vector<std::int64_t>& values = context.workload.family.parameters[0].values;
  methods_ = {{0}, {values.back() + 1}};
  std::int64_t largest = 0;
  for (const auto& [name, size] : context.plan.options.sizes) {
    if (context.plan.sizes.contains(name)) largest = std::max(largest, size);
  }
  if (largest == 0) largest = values.back();
  if (context.plan.options.single_size) {
    methods_[1] = {largest + 1};
    ladder_ = {largest};
    return;
  }
  for (const std::int64_t size : values) {
    if (size == 0) continue;
    const bool is_out =
        size > largest || why_too_large(context.workload, sizes_at(size), context.plan.device);
    is_cut_short_ = size > largest || ladder_.size() == context.plan.options.evaluations;
    if (!ladder_.empty() && (is_out || is_cut_short_)) break;
    ladder_.push_back(size);
  }
}

NamedValues Crossover::sizes_at(std::int64_t size) const {
  NamedValues sizes = context_.plan.sizes;
  if (context_.plan.options.single_size) return sizes;
  for (auto& named : sizes) named.second = size;
  return sizes;
}

std::vector<Crossover::Rung> Crossover::rungs() const {
  std::vector<Rung> raced;
  for (const std::int64_t size : ladder_) {
    const RaceRecord* record = context_.journal.find_race(sizes_at(size), methods_);
    if (record == nullptr) break;
    Rung& rung = raced.emplace_back(Rung{size, record});
    for (const Measurement& measurement : record->race.measurements) {
      if (measurement.ok())
        (measurement.values == methods_[0] ? rung.second : rung.first) = &measurement;
    }
  }
  return raced;
}

std::optional<std::int64_t> Crossover::next_size() const {
  constexpr std::size_t kRungsToBeSure = 4;
  constexpr double kClearLead = 1.15;
  constexpr double kLongestMs = 300;
  const std::vector<Rung> raced = rungs();
  if (raced.size() == ladder_.size()) return std::nullopt;
  std::size_t lead = 0;
  for (const Rung& rung : raced) {
    if (rung.first == nullptr || rung.second == nullptr) return std::nullopt;
    lead = rung.first->time_ms > kClearLead * rung.second->time_ms ? lead + 1 : 0;
  }
  if (!is_sweep(context_.plan.options.search) && !raced.empty() &&
      (lead >= kRungsToBeSure || raced.back().first->time_ms > kLongestMs)) {
    return std::nullopt;
  }
  return ladder_[raced.size()];
}

bool Crossover::is_done() const {
  return context_.dispatcher.running_orders() == 0 && !next_size();
}

// The library compiles each method once, as it does to verify a routine. A size then takes about as
// long as a candidate, and the winner is seldom clear before half of them.
ByJobKind Crossover::usual_work(const TaskPlan& plan) {
  return {static_cast<double>(plan.workload->family.parameters[0].values.size()) / 2, 0, 2};
}

ByJobKind Crossover::work_left() const {
  const std::size_t raced = rungs().size();
  if (raced == 0) return usual_work(context_.plan);
  return {static_cast<double>(ladder_.size() - raced) / 2, 0, 0};
}

bool Crossover::dispatch() {
  constexpr std::size_t kSizesAtOnce = 3;
  if (!next_size()) return false;
  // The library compiles for each method, which the driver's cache then spares other workers. So
  // the first two sizes go together, and each begins with another method. On a CPU, workers could
  // only hold each other up.
  const std::size_t next = rungs().size();
  const std::size_t count = context_.plan.device.is_host ? 1 : next == 0 ? 2 : kSizesAtOnce;
  for (std::size_t i = next; i < std::min(next + count, ladder_.size()); ++i) {
    const NamedValues sizes = sizes_at(ladder_[i]);
    if (context_.dispatcher.is_running(work_name(sizes)) ||
        context_.journal.find_race(sizes, methods_) != nullptr)
      continue;
    context_.dispatcher.race({methods_[i % 2], methods_[1 - i % 2]}, {sizes, 0.02});
    return true;
  }
  return false;
}

std::optional<std::string> Crossover::conclude(Result& result) {
  const std::vector<Rung> raced = rungs();
  if (raced.empty()) return "nothing was measured";
  for (const Rung& rung : raced) {
    result.races.push_back(rung.record->race);
    if (rung.first != nullptr && rung.second != nullptr) continue;
    const auto failed = std::ranges::find_if_not(rung.record->race.measurements, &Measurement::ok);
    if (failed == rung.record->race.measurements.end()) return rung.record->warning;
    return fmt::format("a method failed at size {} with {}: {}", rung.size, name_of(failed->status),
                       failed->detail);
  }

  // Those beyond the first value above the raced sizes would all get that one's time.
  std::set<std::int64_t> thresholds;
  for (const std::int64_t value : context_.workload.family.parameters[0].values) {
    thresholds.insert(value);
    if (value > raced.back().size) break;
  }
  if (context_.plan.known.baseline) thresholds.insert(context_.plan.known.baseline->values[0]);

  std::vector<Standing> standings;
  for (const std::int64_t threshold : thresholds) {
    std::vector<const Measurement*> chosen;
    std::int64_t samples = 0;
    for (const Rung& rung : raced)
      samples += chosen.emplace_back(rung.size < threshold ? rung.first : rung.second)->samples;
    const Standing& standing = standings.emplace_back(standing_of({threshold}, chosen));
    result.measurements.push_back(
        {{threshold}, Status::kOk, standing.score_ms, standing.error, samples, {}, "", 0, 0});
  }
  // Neighbouring thresholds differ at one size only.
  const Choice choice = choose_winner(standings, context_.plan.known.incumbent(),
                                      0.01 / static_cast<double>(raced.size()));
  result.search_finished = result.complete && (!is_cut_short_ || raced.size() < ladder_.size());
  result.winner = choice.winner.values;
  result.ties = choice.ties;
  result.baseline = context_.plan.known.baseline;
  if (result.baseline) {
    result.baseline->speedup =
        std::ranges::find(standings, result.baseline->values, &Standing::values)->score_ms /
        choice.winner.score_ms;
  }
  result.notes.push_back(fmt::format("times are geometric means over {} sizes from {} to {}",
                                     raced.size(), raced.front().size, raced.back().size));
  return std::nullopt;
}

}  // namespace hone
