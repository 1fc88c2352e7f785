#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "tuner/search/search.hpp"

namespace hone {

struct Trial {
  Configuration values;
  std::optional<Observation> outcome;  // none while it is being tried

  std::optional<double> time_ms() const { return outcome ? outcome->time_ms : std::nullopt; }
};

// What a search has tried or is trying, in order.
class Trials {
 public:
  // Its index, new or not.
  std::size_t start(const Configuration& values) {
    const auto [place, is_new] = indices_.try_emplace(values, trials_.size());
    if (is_new) trials_.push_back({values, std::nullopt});
    return place->second;
  }

  // The first outcome stands. Returns whether this was it.
  bool finish(const Configuration& values, const Observation& outcome) {
    const std::size_t index = start(values);
    if (trials_[index].outcome) return false;
    trials_[index].outcome = outcome;
    if (outcome.time_ms) by_time_.emplace(*outcome.time_ms, index);
    return true;
  }

  bool contains(const Configuration& values) const { return indices_.contains(values); }
  const Trial& operator[](std::size_t index) const { return trials_[index]; }
  std::size_t size() const { return trials_.size(); }
  std::size_t successes() const { return by_time_.size(); }
  // One at least must have worked.
  const Trial& best() const { return trials_[by_time_.begin()->second]; }

  // The indices of up to `count` trials, fastest first.
  std::vector<std::size_t> fastest(std::size_t count) const {
    std::vector<std::size_t> indices;
    for (const auto& [time_ms, index] : by_time_) {
      if (indices.size() == count) break;
      indices.push_back(index);
    }
    return indices;
  }

 private:
  std::vector<Trial> trials_;
  std::map<Configuration, std::size_t> indices_;
  std::set<std::pair<double, std::size_t>> by_time_;
};

}  // namespace hone
