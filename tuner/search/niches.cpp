#include "tuner/search/niches.hpp"

#include <algorithm>

namespace hone {
namespace {

constexpr double kClearGain = 0.01;
constexpr double kLeastLag = 0.015;
// A visit in vain counts like lagging this much more.
constexpr double kVisitPenalty = 0.08;
// And so does each trial in a mirror.
constexpr double kTrialPenalty = 0.01;

// Finds its leader, and returns how little it promises.
double survey(Mirror& mirror, const Trials& trials, double best_ms) {
  double penalty = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial& trial = trials[i];
    if (!agree_in(mirror.dimensions, trial.values, mirror.entry)) continue;
    penalty += kTrialPenalty;
    if (trial.time_ms() && (mirror.leader == nullptr || trial.time_ms() < mirror.leader->time_ms()))
      mirror.leader = &trial;
  }
  // What was tried there by chance says little, until the entry has been.
  if (mirror.leader == nullptr || !trials.contains(mirror.entry)) return penalty;
  return penalty + *mirror.leader->time_ms() / best_ms - 1;
}

}  // namespace

void Niches::add(const Configuration& values, std::size_t trial, double time_ms) {
  for (std::size_t dimension = 0; dimension < values.size(); ++dimension) {
    const Niche led{dimension, values[dimension], trial, time_ms, 0};
    Niche& niche = niches_.try_emplace({dimension, values[dimension]}, led).first->second;
    if (time_ms >= niche.time_ms) continue;
    if (time_ms < (1 - kClearGain) * niche.time_ms) niche.idle_visits = 0;
    niche.leader = trial;
    niche.time_ms = time_ms;
  }
}

std::optional<Niche> Niches::visit(double best_ms) {
  Niche* chosen = nullptr;
  double least = 0;
  for (auto& [key, niche] : niches_) {
    const double lag = niche.time_ms / best_ms - 1;
    const double score = lag + kVisitPenalty * static_cast<double>(niche.idle_visits);
    if (lag > kLeastLag && (chosen == nullptr || score < least)) {
      chosen = &niche;
      least = score;
    }
  }
  if (chosen == nullptr) return std::nullopt;
  ++chosen->idle_visits;
  return *chosen;
}

bool agree_in(const std::vector<std::size_t>& dimensions, const Configuration& a,
              const Configuration& b) {
  return std::ranges::all_of(dimensions, [&](std::size_t i) { return a[i] == b[i]; });
}

std::optional<Mirror> choose_mirror(const Space& space, const Trials& trials, Random& random) {
  const Trial& best = trials.best();
  const std::vector<Dimension>& dimensions = space.dimensions();
  std::optional<Mirror> chosen;
  double least = 0;
  for (std::size_t a = 0; a < dimensions.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (best.values[a] == best.values[b] || dimensions[a].values != dimensions[b].values)
        continue;
      Configuration wish = best.values;
      std::swap(wish[a], wish[b]);
      const std::optional<Configuration> entry = space.repair(wish, a, random);
      if (!entry || (*entry)[b] != wish[b]) continue;
      Mirror mirror{{a, b}, *entry};
      const double score = survey(mirror, trials, *best.time_ms());
      if (chosen && score >= least) continue;
      chosen = std::move(mirror);
      least = score;
    }
  }
  return chosen;
}

}  // namespace hone
