#include <algorithm>

#include "generator/fold/table_fold.hpp"

namespace hone {
namespace {

Configuration row_from(TableFold& table, const DeviceIdentity& device,
                       const std::vector<RunGroup>& leaders) {
  NamedValues tuned;
  for (const RunGroup& leader : leaders) {
    tuned.merge(name_values(leader.first().parameter_names, fastest(leader.timings()).first));
  }
  const Run& run = leaders[0].first();
  if (run.is_part && tuned.size() < table.columns.names().size()) {
    if (auto in_force = table.header.find_row(device)) {
      std::erase_if(in_force->parameters,
                    [&](const auto& one) { return tuned.contains(one.first); });
      table.remarks.warn("{}: {} has results for only one stage, and keeps {}, the value in force",
                         table.title(), describe({device}), to_text(in_force->parameters));
      tuned.merge(in_force->parameters);
    }
  }
  std::vector<std::string> names;
  Configuration values;
  for (const auto& [name, value] : tuned) {
    names.push_back(name);
    values.push_back(value);
  }
  const std::string what = run.origin + (run.is_part ? ", which is only one stage" : "");
  return overlay(table.columns.filler(names, what, table.remarks), table.columns.places(names),
                 values);
}

void add_device(TableFold& table, const DeviceIdentity& device,
                const std::vector<const Run*>& runs) {
  Remarks& remarks = table.remarks;
  TunedDevice tuned;
  tuned.identity = device;
  table.options.rule->choose_runs(tuned, runs, table.columns.description(), remarks);
  tuned.row = row_from(table, device, tuned.leaders);

  const Run& run = tuned.run();
  const RowKey key{device};
  const auto old = table.old_rows.find(key);
  bool is_new = old == table.old_rows.end() || old->second.values != tuned.row;
  const bool had_complete = old != table.old_rows.end() && !old->second.partial;
  if (!run.complete && had_complete && is_new && !table.options.accept_partial) {
    remarks.warn("{} is partial, so {} keeps its row; finish the run, or pass --accept-partial",
                 run.origin, describe(key));
    return;
  }
  if (run.source == Run::Source::kDatabase && had_complete && is_new &&
      !table.options.rule->lets_database_replace_rows()) {
    remarks.note("{} keeps rows that differ from the database's; --compat takes those instead",
                 describe(key));
    tuned.row = old->second.values;
    is_new = false;
    if (!tuned.has_timed_row(table.columns)) return;
  }
  if (!run.complete && is_new) remarks.warn("{} is partial, and so is its row", run.origin);
  if (const Hazard* hazard = is_new ? table.hazard_of(tuned.row) : nullptr) {
    remarks.warn("{}: the winner on {} is unsafe: {}", table.title(), describe(key), hazard->why);
  }
  table.rows[key] = {key, tuned.row, !run.complete && (is_new || !had_complete)};
  table.tuned.emplace(device, std::move(tuned));
}

void point_out_near_matches(TableFold& table) {
  std::map<DeviceIdentity, const RowKey*> spellings;
  for (const auto& [key, row] : table.rows) {
    if (key.level != Level::kDevice || table.tuned.empty()) continue;
    const RowKey* other = spellings.emplace(loose_identity(key.device), &key).first->second;
    if (other != &key && !(table.old_rows.contains(key) && table.old_rows.contains(*other))) {
      table.remarks.note(
          "{} and {} look like one device under two drivers; {}'s lookup is exact, so each has a "
          "row",
          describe(*other), describe(key), table.header.dialect->name);
    }
  }
}

}  // namespace

std::vector<DeviceIdentity> update_device_rows(TableFold& table, const RunsByDevice& runs,
                                               const std::set<std::string>& removed_names) {
  std::vector<DeviceIdentity> changed;
  std::erase_if(table.header.table.rows, [&](const Row& row) {
    if (row.key.level != Level::kDevice || !removed_names.contains(row.key.device.name))
      return false;
    if (table.rows.erase(row.key) > 0) changed.push_back(row.key.device);
    return true;
  });
  for (const auto& [device, its_runs] : runs) add_device(table, device, its_runs);
  for (const auto& entry : table.tuned) changed.push_back(entry.first);
  if (table.header.dialect->is_exact) point_out_near_matches(table);
  return changed;
}

}  // namespace hone
