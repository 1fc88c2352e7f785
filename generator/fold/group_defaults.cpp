#include <algorithm>

#include "generator/fold/default_finder.hpp"

namespace hone {
namespace {

class DefaultUpdate {
 public:
  explicit DefaultUpdate(TableFold& table) : table_(table), finder_(table) {}

  void update(const RowKey& key, const std::vector<DeviceIdentity>& devices) {
    if (devices.empty() && key.level != Level::kGlobal) table_.rows.erase(key);
    DefaultGroup group{
        key, {}, table_.columns, [&] { return finder_.best(group.devices, limits_of(key)); }};
    std::size_t untimed = 0;
    for (const DeviceIdentity& device : voters_among(devices)) {
      if (table_.tuned.contains(device)) {
        group.devices.push_back(&table_.tuned.at(device));
      } else {
        ++untimed;
      }
    }
    if (untimed > 0 && can_stay(key)) return keep(group, untimed);
    if (group.devices.empty()) return;

    if (const std::optional<Configuration> values = table_.options.rule->choose_default(group)) {
      set(group, *values);
    } else if (key.level == Level::kGlobal) {
      set(group, last_resort(group.devices));
    } else {
      table_.remarks.warn(
          "{}: there is no {}, as no measured configuration is safe on all its devices and fits a "
          "small one",
          table_.title(), describe(key));
      table_.rows.erase(key);
    }
    if (key.level == Level::kVendor) vendors_.emplace(key, group.devices);
    if (key.level == Level::kGlobal && has_details()) set_spares(group.devices);
  }

  // After the architectures' own defaults, since one that equals those is left out.
  void update_neighbours() {
    std::erase_if(table_.rows, [&](const auto& row) {
      return row.first.is_for_neighbours() &&
             (vendors_.contains(key_at(Level::kVendor, row.first.device)) ||
              !table_.rows.contains({row.first.device, Level::kArchitecture}));
    });
    if (!has_details()) return;
    for (const auto& [key, row] : table_.rows) {
      const auto vendor = vendors_.find(key_at(Level::kVendor, key.device));
      if (key.level != Level::kArchitecture || vendor == vendors_.end() ||
          !database::detail::generation_of(key.device.architecture))
        continue;
      auto values = finder_.best(vendor->second, limits_of(vendor->first), key.device.architecture);
      const RowKey near{key.device, Level::kVendor};
      const auto global = table_.rows.find({{}, Level::kGlobal});
      if (!values && global != table_.rows.end()) values = global->second.values;
      if (values && values != row.values) table_.rows[near] = {near, *values};
    }
  }

 private:
  bool has_details() const {
    return table_.options.format->is_generated_whole() && table_.options.rule->is_careful();
  }

  bool can_stay(const RowKey& key) const {
    const auto row = table_.rows.find(key);
    return row != table_.rows.end() &&
           (!has_details() ||
            table_.header.table.demand_of(row->second.values).fits(limits_of(key)));
  }

  // Slight results have no say beside better ones.
  std::vector<DeviceIdentity> voters_among(std::vector<DeviceIdentity> devices) const {
    const auto is_slight = [&](const DeviceIdentity& device) {
      return table_.rows.at({device}).slight;
    };
    if (!std::ranges::all_of(devices, is_slight)) std::erase_if(devices, is_slight);
    return devices;
  }

  std::optional<Configuration> described_fallback(Configuration row) const {
    const Family* family = table_.columns.description();
    if (family == nullptr) return std::nullopt;
    NamedValues named = name_values(family->parameter_names(), family->fallback());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = named.emplace(table_.columns.names()[i], row[i]).first->second;
    }
    return row;
  }

  // Every device must get some row, even when nothing measured qualifies.
  Configuration last_resort(const TunedDevices& devices) {
    const std::optional<Configuration> fallback = described_fallback(devices[0]->row);
    const bool fits =
        fallback && table_.header.table.demand_of(*fallback).fits(limits_of({{}, Level::kGlobal}));
    if (const auto large =
            fits ? std::nullopt : finder_.best(devices, limits_of({{}, Level::kArchitecture}))) {
      table_.remarks.warn(
          "{}: no measured configuration fits a small device, so the global default does not",
          table_.title());
      return *large;
    }
    table_.remarks.warn(
        "{}: no measured configuration is safe on every device and fits a small one, so the global "
        "default is {}",
        table_.title(),
        fallback ? "the description's fallback" : "the row of " + describe({devices[0]->identity}));
    return fallback.value_or(devices[0]->row);
  }

  void keep(const DefaultGroup& group, std::size_t untimed) {
    const Table& table = table_.header.table;
    if (group.key.level == Level::kGlobal && has_details() && table.spares.empty() &&
        !group.devices.empty())
      set_spares(group.devices);
    table_.kept.push_back({table.family, table.precision, group.key, untimed});
    for (const TunedDevice* device : group.devices) {
      if (std::ranges::count(device->run().failed, table_.rows.at(group.key).values) == 0) continue;
      table_.remarks.warn("{}: the {} stays, though it fails on {}", table_.title(),
                          describe(group.key), describe({device->identity}));
    }
  }

  void set(const DefaultGroup& group, const Configuration& values) {
    Row& row = table_.rows[group.key];
    if (row.values != values) {
      table_.effects[group.key] =
          finder_.effect(group.devices, row.values.empty() ? nullptr : &row.values, values);
    }
    if (group.key.level == Level::kGlobal) table_.chose_global_default = true;

    std::map<NamedValues, Configuration> old_problems = std::move(row.problems);
    row = {group.key, values};
    std::set<NamedValues> listed;
    for (const TunedDevice* device : group.devices) {
      for (const auto& problem : table_.rows.at({device->identity}).problems)
        listed.insert(problem.first);
    }
    if (listed.empty() || !has_details()) return;
    row.problems = finder_.best_by_problem(group.devices, limits_of(group.key));
    // A device may have rows from earlier results, whose timings are not at hand.
    std::erase_if(old_problems,
                  [&](const auto& problem) { return !listed.contains(problem.first); });
    row.problems.merge(old_problems);
  }

  void set_spares(const TunedDevices& devices) {
    Table& table = table_.header.table;
    table.spares.clear();
    if (table.requirements == Requirements()) return;
    const Configuration& global = table_.rows.at({{}, Level::kGlobal}).values;
    std::vector<Configuration> all = finder_.spares(devices);
    const std::optional<Configuration> fallback = described_fallback(global);
    if (fallback && !table.requirements.constraints.empty()) all.push_back(*fallback);
    for (const Configuration& values : all) {
      if (values != global && std::ranges::count(table.spares, values) == 0)
        table.spares.push_back(values);
    }
  }

  TableFold& table_;
  DefaultFinder finder_;
  std::map<RowKey, TunedDevices> vendors_;  // those whose default was chosen anew
};

}  // namespace

void update_defaults(TableFold& table, const std::vector<DeviceIdentity>& changed) {
  constexpr Level kGroupLevels[] = {Level::kArchitecture, Level::kVendor, Level::kGlobal};
  std::map<RowKey, std::vector<DeviceIdentity>> groups;
  for (const DeviceIdentity& device : changed) {
    for (const Level level : kGroupLevels) {
      if (level != Level::kArchitecture || !device.architecture.empty())
        groups[key_at(level, device)];
    }
  }
  for (const auto& [key, row] : table.rows) {
    if (key.level != Level::kDevice) continue;
    for (const Level level : kGroupLevels) {
      const auto group = groups.find(key_at(level, key.device));
      if (group != groups.end()) group->second.push_back(key.device);
    }
  }
  DefaultUpdate update(table);
  for (const auto& [key, devices] : groups) update.update(key, devices);
  update.update_neighbours();
}

}  // namespace hone
