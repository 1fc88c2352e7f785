#include "generator/defaults/tuned_device.hpp"

#include <algorithm>

namespace hone {
namespace {

// Enough to win a tie, so that a group of one has its device's row as the default.
constexpr double kWinnersLead = 0.999;
// Parts are combined each with each, which this keeps in bounds.
constexpr std::size_t kMostTimingsOfPart = 64;
constexpr std::size_t kMostCombinations = 4096;

void keep_fastest(Timings& timings, std::size_t count) {
  if (timings.size() <= count) return;
  std::ranges::stable_sort(timings, {}, &Timings::value_type::second);
  timings.resize(count);
}

}  // namespace

bool TunedDevice::has_timed_row(const Columns& columns) const {
  return std::ranges::all_of(leaders, [&](const RunGroup& leader) {
    const std::vector<std::size_t> places = columns.places(leader.first().parameter_names);
    return std::ranges::any_of(leader.timings(), [&](const auto& timing) {
      return overlay(row, places, timing.first) == row;
    });
  });
}

std::map<NamedValues, DeviceTimings> TunedDevice::problem_timings(const Columns& columns) const {
  std::map<NamedValues, DeviceTimings> all;
  for (const auto& [sizes, problem] : problems()) {
    Remarks ignored;
    const Configuration winner =
        columns.filled(problem.run->named(problem.timings[0].first), "", ignored);
    const std::vector<std::size_t> places = columns.places(problem.run->parameter_names);
    DeviceTimings& times = all[sizes];
    for (const auto& [values, time] : problem.timings)
      times.time_ms[overlay(winner, places, values)] = time;
    times.time_ms[winner] *= kWinnersLead;
    // Finalists may all need what other devices lack, so the search's times count too.
    const std::vector<TunedProblem>& list = problem.run->problems;
    const auto place = static_cast<std::size_t>(
        std::ranges::find(list, sizes, &TunedProblem::sizes) - list.begin());
    for (const Measurement& tried : problem.run->measurements) {
      if (list.empty() || tried.time_at(place) == 0) continue;
      times.time_ms.try_emplace(overlay(winner, places, tried.values),
                                std::max(tried.time_at(place), problem.timings[0].second));
    }
    for (const Configuration& values : problem.run->failed)
      times.failed.insert(overlay(winner, places, values));
  }
  return all;
}

std::set<Configuration> TunedDevice::failures(const Columns& columns) const {
  std::set<Configuration> failed;
  for (const RunGroup& group : groups) {
    const Run& one = group.first();
    const std::vector<std::size_t> places = columns.places(one.parameter_names);
    for (const Configuration& values : one.failed) {
      if (&one == &run() || wrong.contains(name_values(one.parameter_names, values)))
        failed.insert(overlay(row, places, values));
    }
  }
  if (wrong.contains(overall())) failed.insert(row);
  return failed;
}

bool TunedDevice::got_wrong(const Columns& columns, const Configuration& values) const {
  const NamedValues named = name_values(columns.names(), values);
  return std::ranges::any_of(
      wrong, [&](const auto& entry) { return std::ranges::includes(named, entry.first); });
}

DeviceTimings TunedDevice::timings(const Columns& columns) const {
  DeviceTimings device{{}, failures(columns)};
  // The kernels of a family run one after another, so their times add up.
  Timings combined = {{row, 0}};
  for (const RunGroup& leader : leaders) {
    const Run& run = leader.first();
    const std::vector<std::size_t> places = columns.places(run.parameter_names);
    Timings own = leader.timings();
    if (run.is_part) {
      keep_fastest(own, kMostTimingsOfPart);
      keep_fastest(combined, kMostCombinations / own.size());
    }
    Timings next;
    for (const auto& [start, time_so_far] : combined) {
      for (const auto& [values, time] : own) {
        next.emplace_back(overlay(start, places, values),
                          time_so_far + (run.has_scores ? 1 + time / 100 : time));
      }
    }
    combined = std::move(next);
  }
  const double least = fastest(combined).second;
  for (auto& [values, time] : combined) device.time_ms.emplace(std::move(values), time);
  device.time_ms[row] = least * kWinnersLead;
  return device;
}

}  // namespace hone
