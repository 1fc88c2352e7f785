#include "tuner/tuning/finals/lineup.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/screening/problem_times.hpp"
#include "tuner/tuning/screening/size_scaling.hpp"

namespace hone {
namespace {

// The best at one size can be far behind at another, and a short kernel's best time may be luck.
constexpr double kFinalistLag = 2;

// The fastest are often one design in trivial variations, while another is better at other sizes.
// So half the places go first to the fastest that bring a new value of some parameter.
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

std::vector<Configuration> pick_finalists(const TaskContext& context,
                                          const Failures& disqualified) {
  const TaskPlan& plan = context.plan;
  std::vector<const Measurement*> fastest;
  SizeScaling scaling(context);
  for (const Measurement& measurement : context.journal.measurements()) {
    scaling.learn(measurement);
    if (measurement.ok() && !disqualified.contains(measurement.values))
      fastest.push_back(&measurement);
  }
  const auto score_ms = [&](const Measurement* tried) { return scaling.score_ms(*tried); };
  std::ranges::stable_sort(fastest, {}, score_ms);

  const auto is_hazardous = [&](const Measurement* tried) {
    return plan.hazard_of(tried->values) != nullptr;
  };
  const auto hazardous = std::ranges::find_if(fastest, is_hazardous);
  const Measurement* best_unsafe = hazardous == fastest.end() ? nullptr : *hazardous;
  std::erase_if(fastest, is_hazardous);
  if (fastest.empty()) return {};

  const Settings& settings = plan.device.settings();
  // An inherited row has won at all sizes before. If it does well here too, few can beat it.
  const auto leaders = std::span(fastest).first(std::min(fastest.size(), settings.most_finalists));
  const bool row_holds =
      plan.known.is_inherited && !plan.sizes_given &&
      std::ranges::count(leaders, plan.known.baseline->values, &Measurement::values) > 0;
  // And after a search that has timed two sizes, the race seldom surprises.
  const bool needs_few = row_holds || (fastest[0]->further_ms > 0 && !plan.device.is_host);
  const double share = std::min(context.race_share, needs_few ? 0.5 : 1);
  const auto affordable =
      static_cast<std::size_t>(share * static_cast<double>(settings.most_finalists));
  const std::size_t count =
      std::max(settings.least_finalists,
               std::min(context.journal.measurements().size() / settings.evaluations_per_finalist,
                        affordable));
  const double slowest_ms = kFinalistLag * score_ms(fastest[0]);
  std::erase_if(fastest, [&](const Measurement* tried) { return score_ms(tried) > slowest_ms; });
  std::vector<Configuration> finalists = fast_and_varied(fastest, count);
  const auto admit = [&](const Measurement* tried) {
    if (tried == nullptr || !tried->ok() || disqualified.contains(tried->values)) return;
    if (std::ranges::count(finalists, tried->values) == 0) finalists.push_back(tried->values);
  };
  // What has won on another device is often good at all sizes, though not the best at this one.
  std::erase_if(fastest, [&](const Measurement* tried) {
    return std::ranges::count(plan.known.starting_points, tried->values) == 0;
  });
  fastest.resize(std::min(fastest.size(), count / 3));
  std::ranges::for_each(fastest, admit);
  // It cannot win, but shows what safety costs.
  if (best_unsafe != nullptr && score_ms(best_unsafe) <= slowest_ms) admit(best_unsafe);
  if (plan.known.baseline) admit(context.journal.find(plan.known.baseline->values));
  return finalists;
}

std::vector<NamedValues> pick_race_sizes(const TaskContext& context,
                                         const std::vector<Configuration>& finalists) {
  const TaskPlan& plan = context.plan;
  if (finalists.empty()) return {};
  std::vector<NamedValues> picked = {plan.sizes};
  // Whoever names a size wants the winner for that size.
  if (plan.sizes_given) return picked;
  const double best_ms = context.journal.find(finalists[0])->time_ms;
  for (const NamedValues& sizes : context.workload.family.race_sizes) {
    if (sizes != plan.sizes &&
        best_ms * work_ratio(context, sizes) <= plan.device.settings().longest_raced_run_ms &&
        fits_in(context, sizes, spare_bytes_each(context, 1)) &&
        all_meet(finalists, device_rules(context.workload, sizes, plan.device)))
      picked.push_back(sizes);
  }
  return picked;
}

// The `count` of least `key`, the best first.
template <typename Key>
std::vector<const Measurement*> best_of(const std::vector<const Measurement*>& all,
                                        std::size_t count, Key key) {
  std::multimap<double, const Measurement*> ranked;
  for (const Measurement* tried : all) ranked.emplace(key(*tried), tried);
  std::vector<const Measurement*> best;
  for (const auto& entry : ranked) {
    if (best.size() < count) best.push_back(entry.second);
  }
  return best;
}

// Each problem races its own best, the best of others that may do as well, so that rows can be
// shared, the contenders for the overall row, and its current row.
Lineup pick_list_lineup(const TaskContext& context, const Failures& disqualified) {
  constexpr double kLagOfOwn = 1.25;
  constexpr double kLagOfShared = 1.1;
  const TaskPlan& plan = context.plan;
  const std::size_t count = plan.device.settings().finalists_per_problem;
  TimesByProblem times(plan);
  std::vector<const Measurement*> sound;
  for (const Measurement& tried : context.journal.measurements()) {
    if (!tried.ok() || disqualified.contains(tried.values) ||
        plan.hazard_of(tried.values) != nullptr)
      continue;
    times.learn(tried);
    sound.push_back(&tried);
  }
  if (sound.empty()) return {};
  const auto add = [&](std::vector<Configuration>& entrants, const Configuration& values) {
    const bool is_sound = std::ranges::count(sound, context.journal.find(values)) > 0;
    if (is_sound && std::ranges::count(entrants, values) == 0) entrants.push_back(values);
  };

  Lineup lineup;
  for (const Measurement* tried :
       best_of(sound, count / 2, [&](const Measurement& one) { return times.mean_ms(one); })) {
    add(lineup.contenders, tried->values);
  }
  if (plan.known.baseline) add(lineup.contenders, plan.known.baseline->values);

  for (std::size_t i = 0; i < plan.problems.size(); ++i) {
    const PlannedProblem& problem = plan.problems[i];
    Heat& heat = lineup.heats.emplace_back(Heat{problem.sizes, {}, problem.calls});
    std::vector<const Measurement*> able = sound;
    std::erase_if(able, [&](const Measurement* tried) { return !problem.allows(tried->values); });
    const auto slowdown = [&](const Measurement& tried) { return times.slowdown(tried, i); };
    for (const Measurement* tried : best_of(able, count, slowdown)) {
      if (heat.entrants.empty() || slowdown(*tried) < kLagOfOwn) add(heat.entrants, tried->values);
    }
    for (const std::size_t other : times.by_likeness(i)) {
      const Measurement* best = context.journal.find(times.best(other));
      if (best != nullptr && heat.entrants.size() < 2 * count && problem.allows(best->values) &&
          slowdown(*best) < kLagOfShared) {
        add(heat.entrants, best->values);
      }
    }
    for (const Configuration& contender : lineup.contenders) {
      if (problem.allows(contender)) add(heat.entrants, contender);
    }
    if (problem.known.baseline) add(heat.entrants, problem.known.baseline->values);
  }
  return lineup;
}

}  // namespace

Lineup pick_lineup(const TaskContext& context, const Failures& disqualified) {
  if (!context.plan.problems.empty()) return pick_list_lineup(context, disqualified);
  Lineup lineup{pick_finalists(context, disqualified), {}};
  for (const NamedValues& sizes : pick_race_sizes(context, lineup.contenders))
    lineup.heats.push_back({sizes, lineup.contenders});
  return lineup;
}

}  // namespace hone
