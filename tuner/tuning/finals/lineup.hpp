#pragma once

#include <map>

#include "tuner/tuning/estimates.hpp"
#include "tuner/tuning/phase.hpp"

namespace hone {

// Who races where.
struct Lineup {
  Estimates estimates;
  // For each problem of the plan, the fastest first. Empty where no race is held.
  std::vector<std::vector<Configuration>> entrants = {};
  // For the overall row: those that race wherever they can run.
  std::vector<Configuration> contenders = {};
};

using Failures = std::map<Configuration, Measurement>;

// The screened candidates that `is_sound` lets through and that are worth racing, with the current
// rows and those that are `invited`.
Lineup pick_lineup(const TaskContext& context,
                   const std::function<bool(const Configuration&)>& is_sound,
                   const std::vector<Configuration>& invited);

}  // namespace hone
