#include "generator/clblast/compat_defaults.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace hone {
namespace {

struct CompatTally {
  std::size_t sections = 0;
  double sum = 0;
};

Configuration smallest_of_winners(const std::vector<Timings>& sections) {
  Configuration smallest;
  for (const Timings& section : sections) {
    const double least = fastest(section).second;
    for (const auto& [values, time] : section) {
      if (time != least) continue;
      if (smallest.empty()) smallest = values;
      for (std::size_t i = 0; i < values.size(); ++i)
        smallest[i] = std::min(smallest[i], values[i]);
    }
  }
  return smallest;
}

double least_time_of(const RunGroup& group) {
  double least = group.first().times[0];
  for (const Run* run : group.runs) least = std::min(least, std::ranges::min(run->times));
  return least;
}

// The group's times over the columns `wanted`, with the least where several agree on those.
Timings project(const RunGroup& group, const Configuration& filler, const Columns& columns,
                const std::vector<std::size_t>& wanted) {
  const std::vector<std::size_t> places = columns.places(group.first().parameter_names);
  if (places == wanted) return group.timings();
  std::map<Configuration, std::size_t> positions;
  Timings section;
  for (const auto& [values, time] : group.timings()) {
    const Configuration row = overlay(filler, places, values);
    Configuration part;
    for (const std::size_t place : wanted) part.push_back(row[place]);
    const auto [position, is_new] = positions.emplace(part, section.size());
    if (is_new) section.emplace_back(part, time);
    section[position->second].second = std::min(section[position->second].second, time);
  }
  return section;
}

class ScriptRule : public FoldRule {
 public:
  // A change of clock starts a new group, and the fastest group at the leader's sizes wins.
  Answer answer(const RunList& runs, const Family* description, const RowPurpose& purpose,
                Remarks& /*remarks*/) const override {
    Remarks ignored;
    Answer device(group_runs(runs, true), description,
                  {purpose.kernel_set, Barred::kNoHazard, purpose.depends_on_sizes}, ignored);
    for (RunGroup& leader : device.leaders) {
      const RunGroup* best = nullptr;
      for (const RunGroup& group : device.groups) {
        if (!is_same_problem(group.first(), leader.first())) continue;
        if (best == nullptr || least_time_of(group) < least_time_of(*best)) best = &group;
      }
      leader = {best->runs, fastest(best->timings())};
    }
    return device;
  }

  bool is_careful() const override { return false; }

  std::optional<Configuration> own_default(const DefaultGroup& group) const override {
    std::vector<const TunedDevice*> timed = group.devices;
    Configuration row = timed[0]->row;
    // The script gives devices without an architecture a default of their own, which hides the
    // vendor's.
    const auto has_architecture = [](const TunedDevice* one) {
      return !one->identity.architecture.empty();
    };
    if (group.key.level == Level::kVendor && group.key.device.vendor != "AMD" &&
        group.key.device.vendor != "NVIDIA" && !std::ranges::all_of(timed, has_architecture)) {
      std::erase_if(timed, has_architecture);
    }
    std::vector<std::pair<const RunGroup*, const TunedDevice*>> all_runs;
    std::set<std::vector<std::string>> parts;
    for (const TunedDevice* device : timed) {
      for (const RunGroup& runs : device->groups) {
        all_runs.emplace_back(&runs, device);
        if (runs.first().is_part) parts.insert(runs.first().parameter_names);
      }
    }
    // As the script holds them: by vendor and type, then as they were imported.
    std::ranges::stable_sort(all_runs, {}, [](const auto& entry) {
      const Run& run = entry.first->first();
      const bool is_stored = run.source == Run::Source::kDatabase;
      return std::tuple(run.device.vendor, run.device.type, !is_stored, is_stored ? run.order : "");
    });
    if (parts.empty()) parts.insert(group.columns.names());
    for (const std::vector<std::string>& part : parts) {
      const std::vector<std::size_t> places = group.columns.places(part);
      std::vector<Timings> sections;
      bool are_scores = true;
      for (const auto& [runs, device] : all_runs) {
        if (runs->first().is_part && runs->first().parameter_names != part) continue;
        sections.push_back(project(*runs, device->row, group.columns, places));
        are_scores = are_scores && runs->first().has_scores;
      }
      // Among times a score may be zero, which nothing can be divided by.
      for (Timings& section : sections) {
        if (are_scores || fastest(section).second > 0) continue;
        for (auto& timing : section) timing.second += 1;
      }
      row = overlay(row, places, compat_default(sections, are_scores));
    }
    return row;
  }
};

}  // namespace

std::shared_ptr<const FoldRule> script_rule() {
  return std::make_shared<ScriptRule>();
}

Configuration compat_default(const std::vector<Timings>& sections, bool are_scores) {
  std::map<Configuration, CompatTally> tallies;
  for (const Timings& section : sections) {
    const double base = are_scores ? 1 : fastest(section).second;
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
