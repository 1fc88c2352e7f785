#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "generator/fold/table_fold.hpp"

namespace hone {
namespace {

class DefaultUpdate {
 public:
  explicit DefaultUpdate(TableFold& table) : table_(table) {}

  void update(const RowKey& key, const std::vector<DeviceIdentity>& devices) {
    if (devices.empty() && key.level != Level::kGlobal) table_.rows.erase(key);
    DeviceGroup group{key, {}, table_.columns, [&] { return best_for(group); }};
    for (const DeviceIdentity& device : devices) {
      if (table_.tuned.contains(device)) group.devices.push_back(&table_.tuned.at(device));
    }
    const std::size_t untimed = devices.size() - group.devices.size();
    if (untimed > 0 && table_.rows.contains(key)) return keep(group, untimed);
    if (group.devices.empty()) return;

    if (const std::optional<Configuration> values = table_.options.rule->choose_default(group)) {
      set(group, *values);
    } else if (key.level == Level::kGlobal) {
      set(group, last_resort(*group.devices[0]));
    } else {
      table_.remarks.warn(
          "{}: there is no {}, as no measured configuration is safe on all its devices",
          table_.title(), describe(key));
      table_.rows.erase(key);
    }
  }

 private:
  // One vote for a device that two drivers spell differently: that of its newest run.
  std::vector<std::size_t> voters(const DeviceGroup& group) {
    const auto age = [](const TunedDevice* device) {
      return std::tie(device->run().complete, device->run().source, device->run().finished);
    };
    std::map<DeviceIdentity, const TunedDevice*> newest;
    for (const TunedDevice* device : group.devices) {
      const TunedDevice*& known =
          newest.emplace(loose_identity(device->identity), device).first->second;
      if (age(device) >= age(known)) known = device;
    }
    std::vector<std::size_t> ids;
    for (const auto& [loose, device] : newest) {
      const auto [id, is_new] = voter_ids_.try_emplace(device);
      if (is_new) id->second = chooser_.add(device->timings(table_.columns));
      ids.push_back(id->second);
    }
    return ids;
  }

  std::optional<Configuration> best_for(const DeviceGroup& group) {
    const auto choice = chooser_.choose(
        voters(group), [&](const Configuration& one) { return table_.hazard_of(one) != nullptr; });
    return choice ? std::optional(choice->values) : std::nullopt;
  }

  // Every device must get some row, even when nothing measured qualifies.
  Configuration last_resort(const TunedDevice& device) {
    Configuration row = device.row;
    const Family* family = table_.columns.description();
    if (family != nullptr) {
      NamedValues named = name_values(family->parameter_names(), family->fallback());
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = named.emplace(table_.columns.names()[i], row[i]).first->second;
      }
    }
    table_.remarks.warn(
        "{}: no measured configuration is safe on every device, so the global default is {}",
        table_.title(),
        family != nullptr ? "the description's fallback"
                          : "the row of " + describe({device.identity}));
    return row;
  }

  void keep(const DeviceGroup& group, std::size_t untimed) {
    const Table& table = table_.header.table;
    table_.kept.push_back({table.family, table.precision, group.key, untimed});
    for (const TunedDevice* device : group.devices) {
      if (std::ranges::count(device->run().failed, table_.rows.at(group.key).values) == 0) continue;
      table_.remarks.warn("{}: the {} stays, though it fails on {}", table_.title(),
                          describe(group.key), describe({device->identity}));
    }
  }

  void set(const DeviceGroup& group, const Configuration& values) {
    const auto old = table_.rows.find(group.key);
    const bool is_new = old == table_.rows.end();
    if (is_new || old->second.values != values) {
      const std::vector<std::size_t> ids = voters(group);
      DefaultEffect& effect = table_.effects[group.key];
      effect = {std::nullopt, chooser_.slowdown(ids, values), ids.size()};
      if (!is_new) effect.slowdown_before = chooser_.slowdown(ids, old->second.values);
    }
    table_.rows[group.key] = {group.key, values};
    if (group.key.level == Level::kGlobal) table_.chose_global_default = true;
  }

  TableFold& table_;
  DefaultChooser chooser_;
  std::map<const TunedDevice*, std::size_t> voter_ids_;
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
}

}  // namespace hone
