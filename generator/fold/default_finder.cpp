#include "generator/fold/default_finder.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace hone {
namespace {

constexpr std::int64_t kKibibyte = 1024;

// A device that two drivers spell differently votes once, with its better run.
TunedDevices distinct(const TunedDevices& devices) {
  std::map<DeviceIdentity, const TunedDevice*> best;
  for (const TunedDevice* device : devices) {
    const TunedDevice*& known =
        best.emplace(loose_identity(device->identity), device).first->second;
    if (!is_better(known->run(), device->run())) known = device;
  }
  TunedDevices kept;
  for (const auto& entry : best) kept.push_back(entry.second);
  return kept;
}

}  // namespace

Resources limits_of(const RowKey& group) {
  constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
  if (group.level == Level::kArchitecture) return {kAny, kAny};
  // Every card since Fermi has this much. Its compiler needs a few of the bytes.
  if (short_vendor(group.device.vendor) == "NVIDIA" && group.device.type == "GPU") {
    return {1024, 48 * kKibibyte - 1};
  }
  return {group.device.type == "CPU" ? 1024 : 256, 32 * kKibibyte};
}

Votes DefaultFinder::votes(const TunedDevices& devices, const std::string& near) {
  Votes all;
  for (const TunedDevice* device : distinct(devices)) {
    const auto [id, is_new] = ids_.try_emplace(device);
    if (is_new) id->second = chooser_.add(device->timings(table_.columns));
    all.push_back(
        {id->second, near.empty() ? 1 : neighbour_weight(device->identity.architecture, near)});
  }
  return all;
}

Resources DefaultFinder::demand_of(const Configuration& values, const NamedValues& sizes) {
  const auto [known, is_new] = demands_.try_emplace({values, sizes});
  if (is_new) known->second = table_.header.table.demand_of(values, sizes);
  return known->second;
}

bool DefaultFinder::is_excluded(const Configuration& values, const Resources& limits,
                                const NamedValues& sizes) {
  return !demand_of(values, sizes).fits(limits) || table_.hazard_of(values) != nullptr;
}

std::optional<Configuration> DefaultFinder::best(const TunedDevices& devices,
                                                 const Resources& limits, const std::string& near) {
  const auto choice = chooser_.choose(votes(devices, near), [&](const Configuration& values) {
    return is_excluded(values, limits);
  });
  return choice ? std::optional(choice->values) : std::nullopt;
}

std::map<NamedValues, Configuration> DefaultFinder::best_by_problem(const TunedDevices& devices,
                                                                    const Resources& limits) {
  std::map<NamedValues, Votes> problems;
  std::set<Configuration> failed;
  for (const TunedDevice* device : distinct(devices)) {
    const auto [ids, is_new] = ids_by_problem_.try_emplace(device);
    if (is_new) {
      for (const auto& [sizes, timings] : device->problem_timings(table_.columns))
        ids->second[sizes] = chooser_.add(timings);
    }
    for (const auto& [sizes, id] : ids->second) problems[sizes].push_back({id});
    failed.merge(device->failures(table_.columns));
  }
  std::map<NamedValues, Configuration> rows;
  for (const auto& problem : problems) {
    const auto choice = chooser_.choose(problem.second, [&](const Configuration& values) {
      return failed.contains(values) || is_excluded(values, limits, problem.first);
    });
    if (choice) rows[problem.first] = choice->values;
  }
  return rows;
}

std::vector<Configuration> DefaultFinder::spares(const TunedDevices& devices) {
  std::set<Resources> demands;
  for (const Configuration* values : chooser_.candidates(votes(devices))) {
    if (table_.hazard_of(*values) == nullptr) demands.insert(demand_of(*values));
  }
  // Each of these demands is met by no smaller one, so whatever the limits, one fits if any does.
  std::vector<Resources> least;
  for (const Resources& demand : demands) {
    if (least.empty() || demand.local_memory < least.back().local_memory) least.push_back(demand);
  }
  std::vector<Resources> steps = {{128, 16 * kKibibyte}, {64, 8 * kKibibyte}};
  steps.insert(steps.end(), least.rbegin(), least.rend());
  std::vector<Configuration> rows;
  for (const Resources& limits : steps) {
    if (const std::optional<Configuration> values = best(devices, limits)) rows.push_back(*values);
  }
  return rows;
}

DefaultEffect DefaultFinder::effect(const TunedDevices& devices, const Configuration* before,
                                    const Configuration& after) {
  const Votes all = votes(devices);
  return {before != nullptr ? std::optional(chooser_.slowdown(all, *before)) : std::nullopt,
          chooser_.slowdown(all, after), all.size()};
}

}  // namespace hone
