#include "tuner/tuning/phases/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hone {
namespace {

void add_safety_notes(const TaskPlan& plan, const std::vector<FinalistOutcome>& finalists,
                      Result& result) {
  const double winner_ms =
      std::ranges::find(finalists, result.winner, &FinalistOutcome::values)->standing->score_ms;
  const Hazard* costliest = nullptr;
  double gain = 0;
  for (const auto& [values, standing, failure] : finalists) {
    const Hazard* hazard = plan.hazard_of(values);
    if (hazard != nullptr && standing && winner_ms / standing->score_ms - 1 > gain) {
      gain = winner_ms / standing->score_ms - 1;
      costliest = hazard;
    }
  }
  if (costliest != nullptr) {
    result.notes.push_back(fmt::format(
        "safety cost {:.1f}% in speed: a faster configuration may not win, as {}{}", 100 * gain,
        costliest->why, costliest->is_waivable ? " (--gemm-only allows it)" : ""));
  } else if (std::ranges::any_of(result.measurements, [&](const Measurement& tried) {
               return tried.ok() && plan.hazard_of(tried.values) != nullptr;
             })) {
    result.notes.emplace_back(
        "safety cost nothing: no configuration that breaks other routines was faster");
  }
  if (const Hazard* waived =
          plan.workload->family.find_hazard(result.kernel_set, result.winner, result.precision)) {
    result.notes.push_back("the winner is for callers of GEMM only, as " + waived->why);
  }
}

}  // namespace

void add_race_notes(const TaskPlan& plan, const std::vector<const RaceRecord*>& races,
                    const std::vector<FinalistOutcome>& finalists, Result& result) {
  for (const RaceRecord* record : races) {
    if (record->warning.empty()) continue;
    result.notes.push_back(record->warning);
    break;
  }
  for (const auto& [values, standing, failure] : finalists) {
    if (!failure) continue;
    result.notes.push_back(fmt::format("the finalist {} was rejected: {}",
                                       to_text(name_values(result.parameter_names, values)),
                                       failure->detail));
  }
  add_safety_notes(plan, finalists, result);
}

std::string why_none_worked(const std::vector<Measurement>& measurements) {
  if (measurements.empty()) return "nothing was measured";
  const auto failed = std::ranges::find_if_not(measurements, &Measurement::ok);
  if (failed == measurements.end())
    return "only configurations that break other routines were measured";
  return fmt::format("none of the {} candidates can win; the first failure was {}: {}",
                     measurements.size(), name_of(failed->status), failed->detail);
}

}  // namespace hone
