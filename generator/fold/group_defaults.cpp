#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "generator/fold/default_finder.hpp"

namespace hone {
namespace {

class DefaultUpdate {
 public:
  explicit DefaultUpdate(TableFold& table) : table_(table), finder_(table) {}

  // Whether the tree has rows by problem, shortlists and defaults by type.
  bool is_rich() const {
    return table_.options.format->is_generated_whole() && table_.options.rule->is_careful();
  }

  void update(const RowKey& key, const std::vector<Device>& devices) {
    if (devices.empty() && key != global_) table_.rows.erase(key);
    DefaultGroup group{key, {}, table_.columns};
    const std::vector<Device> voters = voters_among(devices);
    for (const Device& device : voters) {
      if (table_.tuned.contains(device)) group.devices.push_back(&table_.tuned.at(device));
    }
    const std::size_t untimed = voters.size() - group.devices.size();
    forget_wrong_rows(group);
    if (untimed > 0 && can_stay(group)) return keep(group, untimed);
    if (group.devices.empty()) return;

    std::optional<Configuration> values = table_.options.rule->own_default(group);
    if (!values) values = finder_.best(group.devices, finder_.test_for(key));
    if (values) {
      set(group, *values);
    } else if (key == global_) {
      set(group, last_resort(group.devices));
    } else {
      table_.remarks.warn(
          "{}: there is no {}, as no measured configuration is safe on all its devices and fits a "
          "small one",
          table_.title(), describe(key));
      table_.rows.erase(key);
    }
    if (key.level == Level::kVendor) vendors_.emplace(key, group.devices);
  }

  // After the architectures' own defaults, since a list of that row alone is left out.
  void update_neighbours() {
    for (auto& [key, row] : table_.rows) {
      const auto vendor = vendors_.find(key_at(Level::kVendor, key.device));
      if (key.level != Level::kArchitecture || vendor == vendors_.end()) continue;
      const bool has_neighbours =
          is_rich() && database::detail::generation_of(key.device.architecture) > 0;
      if (has_neighbours) row.shortlist = finder_.for_neighbours(vendor->second, key.device);
      if (!has_neighbours || row.shortlist == std::vector(1, row.values)) row.shortlist.clear();
    }
  }

 private:
  bool is_wrong(const DefaultGroup& group, const Configuration& values) const {
    return std::ranges::any_of(group.devices, [&](const TunedDevice* device) {
      return device->got_wrong(table_.columns, values);
    });
  }

  void forget_wrong_rows(const DefaultGroup& group) {
    const auto row = table_.rows.find(group.key);
    if (row == table_.rows.end()) return;
    std::erase_if(row->second.shortlist, [&](const auto& one) { return is_wrong(group, one); });
    std::erase_if(row->second.problems,
                  [&](const auto& one) { return is_wrong(group, one.second); });
  }

  bool can_stay(const DefaultGroup& group) const {
    const auto row = table_.rows.find(group.key);
    return row != table_.rows.end() && !is_wrong(group, row->second.values) &&
           (!is_rich() || finder_.test_for(group.key).suits(row->second.values));
  }

  // Slight results have no say beside better ones.
  std::vector<Device> voters_among(std::vector<Device> devices) const {
    const auto is_slight = [&](const Device& device) { return table_.rows.at({device}).slight; };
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
    const bool fits = fallback && finder_.test_for(global_).suits(*fallback);
    if (const auto large =
            fits ? std::nullopt
                 : finder_.best(devices, finder_.test_for(global_, {{}, INT64_MAX, INT64_MAX}))) {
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
    Row& row = table_.rows.at(group.key);
    if (row.shortlist.empty() && !group.devices.empty()) set_shortlist(row, group.devices);
    table_.kept.push_back({group.key, untimed});
    // What one device cannot build or launch is no reason to change the row of many.
    for (const TunedDevice* device : group.devices) {
      if (!device->failures(table_.columns).contains(row.values)) continue;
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
    if (group.key == global_) table_.chose_global_default = true;

    Row old = std::exchange(row, {group.key, values});
    row.shortlist = std::move(old.shortlist);
    set_shortlist(row, group.devices);
    std::set<NamedValues> listed;
    for (const TunedDevice* device : group.devices) {
      for (const auto& problem : table_.rows.at({device->identity}).problems)
        listed.insert(problem.first);
    }
    if (listed.empty() || !is_rich()) return;
    row.problems = finder_.best_by_problem(group.devices, group.key);
    // A device may have rows from earlier results, whose timings are not at hand.
    std::erase_if(old.problems, [&](const auto& problem) {
      return !listed.contains(problem.first) ||
             !finder_.test_for(group.key, {problem.first}).suits(problem.second);
    });
    row.problems.merge(old.problems);
  }

  void set_shortlist(Row& row, const TunedDevices& devices) {
    if (!is_rich() || row.key.level == Level::kArchitecture) return;
    row.shortlist = finder_.shortlist(devices, row);
    const std::optional<Configuration> fallback = described_fallback(row.values);
    if (row.key == global_ && fallback && *fallback != row.values &&
        std::ranges::count(row.shortlist, *fallback) == 0 &&
        !table_.header.table.requirements.formulas().constraints.empty()) {
      row.shortlist.push_back(*fallback);
    }
  }

  const RowKey global_{{}, Level::kGlobal};
  TableFold& table_;
  DefaultFinder finder_;
  std::map<RowKey, TunedDevices> vendors_;  // those whose default was chosen anew
};

}  // namespace

void update_defaults(TableFold& table, const std::vector<Device>& changed) {
  DefaultUpdate update(table);
  const auto keys_above = [](const Device& device) {
    std::vector<RowKey> keys = {key_at(Level::kVendor, device),
                                key_at(Level::kGlobal, device),
                                {{"", device.type, "", ""}, Level::kGlobal}};
    if (!device.architecture.empty()) keys.push_back(key_at(Level::kArchitecture, device));
    return keys;
  };
  std::map<RowKey, std::vector<Device>> groups;
  std::set<RowKey> stale;
  for (const Device& device : changed) {
    for (const RowKey& key : keys_above(device)) stale.insert(groups.try_emplace(key).first->first);
  }
  std::set<std::string> types;
  for (const auto& [key, row] : table.rows) {
    if (key.level != Level::kDevice) continue;
    for (const RowKey& above : keys_above(key.device)) groups[above].push_back(key.device);
    types.insert(key.device.type);
  }
  for (const auto& [key, devices] : groups) {
    // While all devices are of one type, the global default is theirs.
    if (key.level == Level::kGlobal && !key.device.type.empty() &&
        (types.size() < 2 || !update.is_rich())) {
      table.rows.erase(key);
    } else if (stale.contains(key)) {
      update.update(key, devices);
    }
  }
  update.update_neighbours();
}

}  // namespace hone
