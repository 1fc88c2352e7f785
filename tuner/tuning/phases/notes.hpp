#pragma once

#include "tuner/tuning/phases/ranking.hpp"
#include "tuner/tuning/task_plan.hpp"

namespace hone {

struct FinalistOutcome {
  Configuration values;
  std::optional<Standing> standing;  // none if it failed in a race
  std::optional<Measurement> failure;
};

// Tells the user of disturbed races, rejected finalists and the cost of safety.
void add_race_notes(const TaskPlan& plan, const std::vector<const RaceRecord*>& races,
                    const std::vector<FinalistOutcome>& finalists, Result& result);

std::string why_none_worked(const std::vector<Measurement>& measurements);

}  // namespace hone
