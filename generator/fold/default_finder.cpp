#include "generator/fold/default_finder.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace hone {
namespace {

constexpr std::size_t kRowsWorthRacing = 8;

// A device that two drivers spell differently votes once, with its better run.
TunedDevices distinct(const TunedDevices& devices) {
  std::map<Device, const TunedDevice*> best;
  for (const TunedDevice* device : devices) {
    const TunedDevice*& known =
        best.emplace(loose_identity(device->identity), device).first->second;
    if (!is_better(known->run(), device->run())) known = device;
  }
  TunedDevices kept;
  for (const auto& entry : best) kept.push_back(entry.second);
  return kept;
}

// The weight of a device's vote on the default for the unknown architectures around `near`.
double neighbour_weight(const std::string& architecture, const std::string& near) {
  constexpr double kUnknownDistance = 3;
  return std::exp(
      -database::detail::generations_apart(architecture, near).value_or(kUnknownDistance));
}

}  // namespace

RowTest DefaultFinder::test_for(const RowKey& group, Request request) const {
  const Table& table = table_.header.table;
  if (group.level > Level::kArchitecture)
    request = database::detail::for_small_device(group.device, request);
  return {table, group, leaving_open(table, std::move(request))};
}

RowTest DefaultFinder::test_for_generation(const Device& of_vendor, std::int64_t generation,
                                           const Request& request) const {
  const Device other{of_vendor.vendor, of_vendor.type, std::to_string(generation), ""};
  return test_for({other, Level::kArchitecture},
                  database::detail::for_small_device(other, request));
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

DefaultChooser::Excluded DefaultFinder::excluded_by(RowTest& test) const {
  return [&](const Configuration& values) {
    return !test.suits(values) || table_.hazard_of(values) != nullptr;
  };
}

std::optional<Configuration> DefaultFinder::best(const TunedDevices& devices, RowTest test,
                                                 const std::string& near) {
  return chooser_.choose(votes(devices, near), excluded_by(test));
}

std::map<NamedValues, Configuration> DefaultFinder::best_by_problem(const TunedDevices& devices,
                                                                    const RowKey& group) {
  std::map<NamedValues, Votes> problems;
  std::set<Configuration> failed;
  std::int64_t newest = 0;
  for (const TunedDevice* device : distinct(devices)) {
    newest = std::max(newest, database::detail::generation_of(device->identity.architecture));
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
    // A vendor's are for its next generation. Devices that they do not suit get the global ones.
    RowTest test = group.level == Level::kVendor && newest > 0
                       ? test_for_generation(group.device, newest + 1, {problem.first})
                       : test_for(group, {problem.first});
    const auto is_excluded = excluded_by(test);
    const auto choice = chooser_.choose(problem.second, [&](const Configuration& values) {
      return failed.contains(values) || is_excluded(values);
    });
    if (choice) rows[problem.first] = *choice;
  }
  return rows;
}

// For awkward sizes, and for ever smaller devices, down to the least that was measured to work.
std::vector<Request> DefaultFinder::tight_requests(const TunedDevices& devices,
                                                   const RowKey& group) {
  if (table_.header.table.requirements.lines().empty()) return {};
  std::vector<Request> requests = awkward_requests(table_.header.table);
  requests.insert(requests.end(), {{{}, 128, 16 * 1024}, {{}, 64, 8 * 1024}});
  if (group != RowKey{{}, Level::kGlobal}) return requests;
  RowTest portable = test_for(group);
  const auto is_excluded = excluded_by(portable);
  std::set<std::pair<std::int64_t, std::int64_t>> demands;
  for (const Configuration* values : chooser_.candidates(votes(devices))) {
    if (!is_excluded(*values)) demands.insert(portable.demand_of(*values));
  }
  // Each of these demands is met by no smaller one, so whatever the limits, one fits if any does.
  std::vector<Request> least;
  for (const auto& [items, bytes] : demands) {
    if (least.empty() || bytes < least.back().local_memory) least.push_back({{}, items, bytes});
  }
  requests.insert(requests.end(), least.rbegin(), least.rend());
  return requests;
}

std::vector<Configuration> DefaultFinder::shortlist(const TunedDevices& devices, const Row& group) {
  const Table& table = table_.header.table;
  // These may have conditions, since the lookup gives them only to devices that meet them.
  RowTest fitting = test_for(group.key, leaving_open(table, {}, true));
  std::vector<Configuration> rows =
      chooser_.shortlist(votes(devices), group.values, kRowsWorthRacing, excluded_by(fitting));
  for (const Request& request : tight_requests(devices, group.key)) {
    RowTest test = test_for(group.key, request);
    const auto first = std::ranges::find_if(rows, [&](const auto& row) { return test.suits(row); });
    if (first == rows.begin()) continue;
    // The first that suits is what a lookup gives, so it has to be the best that does.
    const auto place = first - rows.begin();
    if (const auto values = best(devices, test)) {
      std::erase(rows, *values);
      rows.insert(rows.begin() + place, *values);
    }
  }
  rows.erase(rows.begin());
  return rows;
}

std::vector<Configuration> DefaultFinder::for_neighbours(const TunedDevices& devices,
                                                         const Device& architecture) {
  // A condition on the generation can change only at a number that the formulas name.
  const std::int64_t own = database::detail::generation_of(architecture.architecture);
  std::set<std::string> words;
  for (const auto& line : table_.header.table.requirements.lines())
    words.merge(names_in(line.second));
  std::set<std::int64_t, std::greater<>> generations = {own + 1};
  for (const std::string& word : words) {
    const std::int64_t number = parse_integer(word).value_or(0);
    if (number > 0 && number <= own && words.contains("device_generation"))
      generations.insert({number, number - 1});
  }
  std::vector<Configuration> rows;
  for (const std::int64_t generation : generations) {
    if (generation == own) continue;
    RowTest test = test_for_generation(architecture, generation, {});
    if (std::ranges::any_of(rows, [&](const auto& row) { return test.suits(row); })) continue;
    if (const auto values = best(devices, test, architecture.architecture)) rows.push_back(*values);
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
