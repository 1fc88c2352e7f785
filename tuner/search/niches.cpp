#include "tuner/search/niches.hpp"

namespace hone {
namespace {

constexpr double kClearGain = 0.01;
constexpr double kLeastLag = 0.015;
constexpr double kMostLag = 0.5;
// A visit in vain counts like lagging this much more.
constexpr double kVisitPenalty = 0.08;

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
    if (lag > kLeastLag && lag < kMostLag && (chosen == nullptr || score < least)) {
      chosen = &niche;
      least = score;
    }
  }
  if (chosen == nullptr) return std::nullopt;
  ++chosen->idle_visits;
  return *chosen;
}

std::vector<std::size_t> Niches::leaders() const {
  std::vector<std::size_t> trials;
  trials.reserve(niches_.size());
  for (const auto& entry : niches_) trials.push_back(entry.second.leader);
  return trials;
}

}  // namespace hone
