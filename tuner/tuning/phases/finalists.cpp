#include "tuner/tuning/phases/finalists.hpp"

#include <algorithm>
#include <set>

#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/phases/size_scaling.hpp"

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

}  // namespace

std::vector<Configuration> pick_finalists(
    const TaskContext& context, const std::map<Configuration, Measurement>& disqualified) {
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
  const std::size_t count =
      std::clamp(context.journal.measurements().size() / settings.evaluations_per_finalist,
                 settings.least_finalists, settings.most_finalists);
  const double slowest_ms = kFinalistLag * score_ms(fastest[0]);
  std::erase_if(fastest, [&](const Measurement* tried) { return score_ms(tried) > slowest_ms; });
  std::vector<Configuration> finalists = fast_and_varied(fastest, count);
  const auto admit = [&](const Measurement* tried) {
    if (tried == nullptr || !tried->ok() || disqualified.contains(tried->values)) return;
    if (std::ranges::count(finalists, tried->values) == 0) finalists.push_back(tried->values);
  };
  // What has won on another device is often good at all sizes, though not the best at this one.
  std::erase_if(fastest, [&](const Measurement* tried) {
    return std::ranges::count(plan.starting_points, tried->values) == 0;
  });
  fastest.resize(std::min(fastest.size(), count / 3));
  std::ranges::for_each(fastest, admit);
  // It cannot win, but shows what safety costs.
  if (best_unsafe != nullptr && score_ms(best_unsafe) <= slowest_ms) admit(best_unsafe);
  if (plan.baseline) admit(context.journal.find(plan.baseline->values));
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
        has_room_at(context, sizes, 1) &&
        all_meet(finalists, device_rules(context.workload, sizes, plan.device)))
      picked.push_back(sizes);
  }
  return picked;
}

}  // namespace hone
