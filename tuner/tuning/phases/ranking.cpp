#include "tuner/tuning/phases/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/measure/statistics.hpp"

namespace hone {

Standing standing_of(const Configuration& values,
                     const std::vector<const Measurement*>& measurements) {
  std::vector<double> times_ms;
  double error = 0;
  for (const Measurement* measurement : measurements) {
    times_ms.push_back(measurement->time_ms);
    error = std::hypot(error, relative_error(*measurement));
  }
  return {values, geometric_mean(times_ms), error / static_cast<double>(measurements.size())};
}

Choice choose_winner(const std::vector<Standing>& standings,
                     const std::optional<Configuration>& incumbent, double least_margin) {
  const Standing& best = *std::ranges::min_element(standings, {}, &Standing::score_ms);
  const auto lag = [&](const Standing& other) { return other.score_ms / best.score_ms - 1; };
  std::vector<Standing> tied;
  for (const Standing& other : standings) {
    if (lag(other) <= std::max(least_margin, 2 * std::hypot(best.error, other.error)))
      tied.push_back(other);
  }
  std::ranges::sort(tied, {}, &Standing::values);

  auto winner =
      std::ranges::find_if(tied, [&](const Standing& other) { return other.values == incumbent; });
  if (winner == tied.end()) {
    // On a noisy device much is tied, and the fastest is still the best guess.
    winner = std::ranges::find_if(
        tied, [&](const Standing& other) { return lag(other) <= least_margin; });
  }
  Choice choice{*winner, {}};
  for (const Standing& other : tied) {
    if (other.values != winner->values) choice.ties.push_back(other.values);
  }
  return choice;
}

}  // namespace hone
