#include "generator/compat_defaults.hpp"

#include <algorithm>
#include <map>

namespace hone {
namespace {

struct CompatTally {
  std::size_t sections = 0;
  double sum = 0;
};

double least_time(const CompatSection& section) {
  return std::ranges::min_element(section, {}, &CompatSection::value_type::second)->second;
}

Configuration smallest_of_winners(const std::vector<CompatSection>& sections) {
  Configuration smallest;
  for (const CompatSection& section : sections) {
    const double least = least_time(section);
    for (const auto& [values, time] : section) {
      if (time != least) continue;
      if (smallest.empty()) smallest = values;
      for (std::size_t i = 0; i < values.size(); ++i)
        smallest[i] = std::min(smallest[i], values[i]);
    }
  }
  return smallest;
}

}  // namespace

Configuration compat_default(const std::vector<CompatSection>& sections, bool are_scores) {
  std::map<Configuration, CompatTally> tallies;
  for (const CompatSection& section : sections) {
    const double base = are_scores ? 1 : least_time(section);
    for (const auto& [values, time] : section) {
      CompatTally& tally = tallies[values];
      ++tally.sections;
      tally.sum += time / base;
    }
  }
  std::map<std::size_t, std::size_t> with_count;
  for (const auto& entry : tallies) ++with_count[entry.second.sections];
  std::size_t wanted = with_count.rbegin()->first;
  const bool all_share = wanted == sections.size();
  if (!all_share && wanted == 1) return smallest_of_winners(sections);
  if (!all_share && wanted > 2 && with_count[wanted - 1] > with_count[wanted]) --wanted;

  // Ties go to the first in the last section if all share it, else to the first to appear.
  const Configuration* best = nullptr;
  double best_sum = 0;
  for (std::size_t i = all_share ? sections.size() - 1 : 0; i < sections.size(); ++i) {
    for (const auto& timing : sections[i]) {
      const CompatTally& tally = tallies.at(timing.first);
      if (tally.sections == wanted && (best == nullptr || tally.sum < best_sum)) {
        best = &timing.first;
        best_sum = tally.sum;
      }
    }
  }
  return *best;
}

}  // namespace hone
