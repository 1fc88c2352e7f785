#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "tuner/search/progress.hpp"
#include "tuner/search/search.hpp"

namespace hone {

struct Replayed {
  std::size_t evaluations = 0;
  std::size_t failures = 0;
  std::optional<double> best_time_ms;
  Configuration best;
  std::vector<std::pair<std::size_t, double>> improvements;  // the evaluation, from 1, and its time

  // The best time among the first `count` evaluations.
  std::optional<double> best_after(std::size_t count) const;
};

struct ReplayLimits {
  std::size_t evaluations = SIZE_MAX;
  std::size_t jobs = 1;
  std::optional<SearchProgress> until_converged = {};
};

// Drives a search as workers would, each of which is busy for its evaluation's cost.
Replayed replay(Search& search, const std::function<Observation(const Configuration&)>& evaluate,
                ReplayLimits limits);

}  // namespace hone
