#include "tuner/tuning/finals/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "tuner/measure/statistics.hpp"

namespace hone {

Standing standing_of(const Configuration& values, const std::vector<Measurement>& measurements,
                     std::vector<double> weights) {
  weights.resize(measurements.size(), 1);
  double log_ms = 0;
  double error = 0;
  double whole = 0;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    log_ms += weights[i] * std::log(measurements[i].time_ms);
    error = std::hypot(error, weights[i] * relative_error(measurements[i]));
    whole += weights[i];
  }
  return {values, std::exp(log_ms / whole), error / whole};
}

Ranking choose_winner(const std::vector<Standing>& standings,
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
  Ranking ranking{*winner, {}};
  for (const Standing& other : tied) {
    if (other.values != winner->values) ranking.ties.push_back(other.values);
  }
  return ranking;
}

std::vector<Configuration> share_rows(const std::vector<ProblemStandings>& problems) {
  constexpr double kSharedLag = 1.02;
  struct Service {
    std::vector<std::size_t> problems;
    std::size_t incumbencies = 0;
    double lag = 0;
  };
  std::vector<Configuration> rows(problems.size());
  while (true) {
    std::map<Configuration, Service> services;
    for (std::size_t i = 0; i < problems.size(); ++i) {
      const auto& [standings, incumbent] = problems[i];
      if (!rows[i].empty() || standings.empty()) continue;
      const double best_ms = std::ranges::min(standings, {}, &Standing::score_ms).score_ms;
      const Configuration winner = choose_winner(standings, incumbent).winner.values;
      for (const Standing& standing : standings) {
        if (standing.values != winner && standing.score_ms > kSharedLag * best_ms) continue;
        Service& service = services[standing.values];
        service.problems.push_back(i);
        service.incumbencies += standing.values == incumbent ? 1 : 0;
        service.lag += standing.score_ms / best_ms;
      }
    }
    if (services.empty()) return rows;
    const auto widest = std::ranges::max_element(services, {}, [](const auto& entry) {
      return std::tuple(entry.second.problems.size(), entry.second.incumbencies, -entry.second.lag);
    });
    for (const std::size_t i : widest->second.problems) rows[i] = widest->first;
  }
}

}  // namespace hone
