#include "tuner/tuning/screening/explorer.hpp"

#include <algorithm>
#include <cmath>

#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/search/progress.hpp"

namespace hone {

double usual_search_length(const TaskPlan& plan, double space_size, bool is_short) {
  const auto least = static_cast<double>(least_evaluations_for(space_size));
  if (plan.problems.empty()) return is_short ? std::max(16.0, std::floor(least / 5)) : 1.2 * least;
  const auto problems = static_cast<double>(plan.problems.size());
  return std::floor((least + problems) * (1 + std::sqrt(problems)) / (is_short ? 4 : 1));
}

SizedSearch make_search_at(const TaskContext& context, const NamedValues& sizes, bool hazardous) {
  const Workload& workload = context.workload;
  const TuneOptions& options = context.plan.options;
  std::vector<Rule> rules = device_rules(workload, sizes, context.plan.device);
  if (options.search == SearchMode::kListed) {
    std::vector<Configuration> candidates =
        options.list(workload.family, workload.problem(sizes), rules);
    const auto size = static_cast<double>(candidates.size());
    return {make_list_search(std::move(candidates)), size};
  }
  if (!is_sweep(options.search))
    rules.push_back(hazard_rule(workload, options.waives_hazards, hazardous));
  const Space space = family_space(workload.family, std::move(rules));
  if (hazardous && space.why_empty()) return {make_list_search({}), 0};
  return {make_search(options.search, space, static_cast<std::uint64_t>(options.seed)),
          space.estimated_size()};
}

Observation observation_of(const TaskContext& context, const Measurement& measurement,
                           double time_ms) {
  const double cost_s = std::max(measurement.cost_s, 0.001);
  if (!measurement.ok()) return {std::nullopt, cost_s};
  return {time_ms, cost_s,
          relative_error(measurement) * context.plan.device.settings().noise_between_candidates};
}

}  // namespace hone
