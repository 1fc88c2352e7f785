#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "generator/fold.hpp"

// The part of TableFold that chooses the default of each architecture, vendor and of all devices.
namespace hone {
namespace {

// The session's times over the columns `wanted`, with the least where several agree on those.
CompatSection project(const Session& session, const Configuration& filler, const Columns& columns,
                      const std::vector<std::size_t>& wanted) {
  const std::vector<std::size_t> places = columns.places(session.first().parameter_names);
  if (places == wanted) return session.timings();
  std::map<Configuration, std::size_t> positions;
  CompatSection section;
  for (const auto& [values, time] : session.timings()) {
    const Configuration row = overlay(filler, places, values);
    Configuration part;
    for (const std::size_t place : wanted) part.push_back(row[place]);
    const auto [position, is_new] = positions.emplace(part, section.size());
    if (is_new) section.emplace_back(part, time);
    section[position->second].second = std::min(section[position->second].second, time);
  }
  return section;
}

}  // namespace

void TableFold::update_defaults() {
  std::map<RowKey, Devices> groups;
  for (const RowKey& group : touched_groups_) {
    if (group.level != Level::kArchitecture || !group.device.architecture.empty()) groups[group];
  }
  for (const auto& [key, row] : rows_) {
    if (key.level != Level::kDevice) continue;
    for (const Level level : {Level::kArchitecture, Level::kVendor, Level::kGlobal}) {
      const auto group = groups.find(key_at(level, key.device));
      if (group != groups.end()) group->second.push_back(key.device);
    }
  }
  for (const auto& [group, devices] : groups) update_default(group, devices);
}

// One vote for a device that two drivers spell differently: that of its newest run.
std::vector<std::size_t> TableFold::voters(const Devices& timed) {
  const auto age = [&](const DeviceIdentity* device) {
    const Run& run = members_.at(*device).leaders[0].first();
    return std::tie(run.complete, run.source, run.finished);
  };
  std::map<DeviceIdentity, const DeviceIdentity*> newest;
  for (const DeviceIdentity& device : timed) {
    const DeviceIdentity*& known = newest.emplace(loose_identity(device), &device).first->second;
    if (age(&device) >= age(known)) known = &device;
  }
  std::vector<std::size_t> ids;
  for (const auto& [loose, device] : newest) {
    const auto [id, is_new] = voter_ids_.try_emplace(*device);
    if (is_new) id->second = chooser_.add(members_.at(*device).timings(columns_));
    ids.push_back(id->second);
  }
  return ids;
}

Configuration TableFold::script_default(const RowKey& group, Devices timed, Configuration row) {
  // The script gives devices without an architecture a default of their own, which hides the
  // vendor's.
  const auto has_architecture = [](const DeviceIdentity& one) { return !one.architecture.empty(); };
  if (group.level == Level::kVendor && group.device.vendor != "AMD" &&
      group.device.vendor != "NVIDIA" && !std::ranges::all_of(timed, has_architecture)) {
    std::erase_if(timed, has_architecture);
  }
  std::vector<std::pair<const Session*, const Member*>> sessions;
  std::set<std::vector<std::string>> parts;
  for (const DeviceIdentity& device : timed) {
    for (const Session& session : members_.at(device).sessions) {
      sessions.emplace_back(&session, &members_.at(device));
      if (session.first().is_part) parts.insert(session.first().parameter_names);
    }
  }
  // As the script holds them: by vendor and type, then as they were imported.
  std::ranges::stable_sort(sessions, {}, [](const auto& entry) {
    const Run& run = entry.first->first();
    const bool is_stored = run.source == Run::Source::kClblastDatabase;
    return std::tuple(run.device.vendor, run.device.type, !is_stored, is_stored ? run.order : "");
  });
  if (parts.empty()) parts.insert(columns_.names());
  for (const std::vector<std::string>& part : parts) {
    const std::vector<std::size_t> places = columns_.places(part);
    std::vector<CompatSection> sections;
    bool are_scores = true;
    for (const auto& [session, member] : sessions) {
      if (session->first().is_part && session->first().parameter_names != part) continue;
      sections.push_back(project(*session, member->row, columns_, places));
      are_scores = are_scores && session->first().has_scores;
    }
    // Among times a score may be zero, which nothing can be divided by.
    for (CompatSection& section : sections) {
      if (are_scores || fastest(section).second > 0) continue;
      for (auto& timing : section) timing.second += 1;
    }
    row = overlay(row, places, compat_default(sections, are_scores));
  }
  return row;
}

// Every device must get some row, even when nothing measured qualifies.
Configuration TableFold::last_resort(const Devices& devices) {
  Configuration row = rows_.at({devices[0]}).values;
  const Family* family = columns_.description();
  if (family != nullptr) {
    NamedValues named = name_values(family->parameter_names(), family->fallback());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = named.emplace(columns_.names()[i], row[i]).first->second;
    }
  }
  changes_.remarks.warn(
      "{}: no measured configuration is safe on every device, so the global default is {}", title(),
      family != nullptr ? "the description's fallback" : "the row of " + describe({devices[0]}));
  return row;
}

void TableFold::update_default(const RowKey& group, const Devices& devices) {
  if (devices.empty() && group.level != Level::kGlobal) rows_.erase(group);
  Devices timed = devices;
  const std::size_t untimed = std::erase_if(
      timed, [&](const DeviceIdentity& device) { return !members_.contains(device); });
  const auto old = rows_.find(group);
  if (untimed > 0 && old != rows_.end()) {
    changes_.kept.push_back({header_.table.family, header_.table.precision, group, untimed});
    for (const DeviceIdentity& device : timed) {
      if (std::ranges::count(members_.at(device).leaders[0].first().failed, old->second.values) >
          0) {
        changes_.remarks.warn("{}: the {} stays, though it fails on {}", title(), describe(group),
                              describe({device}));
      }
    }
    return;
  }
  if (timed.empty()) return;

  std::optional<Configuration> values;
  if (rules_.compat) {
    values = script_default(group, timed, members_.at(timed[0]).row);
  } else if (const auto choice = chooser_.choose(voters(timed), [&](const Configuration& one) {
               return hazard_of(one) != nullptr;
             })) {
    values = choice->values;
  } else if (group.level == Level::kGlobal) {
    values = last_resort(timed);
  } else {
    changes_.remarks.warn(
        "{}: there is no {}, as no measured configuration is safe on all its devices", title(),
        describe(group));
    rows_.erase(group);
    return;
  }
  if (old == rows_.end() || old->second.values != *values) {
    const std::vector<std::size_t> ids = voters(timed);
    DefaultEffect& effect = effects_[group];
    effect = {std::nullopt, chooser_.slowdown(ids, *values), ids.size()};
    if (old != rows_.end()) effect.slowdown_before = chooser_.slowdown(ids, old->second.values);
  }
  rows_[group] = {group, *values};
  if (group.level == Level::kGlobal) chose_global_default_ = true;
}

}  // namespace hone
