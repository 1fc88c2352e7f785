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

// Those of the device's runs, and its old ones for other problems. None if that makes just one.
std::map<NamedValues, Configuration> problem_rows(const TableFold& table, const TunedDevice& device,
                                                  const Row* old) {
  std::map<NamedValues, Configuration> rows;
  const bool has_old = old != nullptr && !old->problems.empty() &&
                       (!old->slight || device.run().thoroughness.is_slight());
  const bool has_several = has_old || device.groups.size() > 1 || device.run().problems.size() > 1;
  if (!table.options.format->is_generated_whole() || !has_several) return rows;
  for (const auto& [sizes, timings] : device.problem_timings(table.columns)) {
    rows[sizes] = std::ranges::min_element(timings.time_ms, {}, [](const auto& one) {
                    return one.second;
                  })->first;
  }
  if (has_old) rows.insert(old->problems.begin(), old->problems.end());
  if (rows.size() == 1) rows.clear();
  return rows;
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
  const Row* old = table.rows.contains(key) ? &table.rows.at(key) : nullptr;
  bool is_new = old == nullptr || old->values != tuned.row;
  const bool had_complete = old != nullptr && !old->partial;
  const bool is_careful = table.options.rule->is_careful();
  const bool is_slight = is_careful && run.thoroughness.is_slight();
  if (!run.complete && had_complete && is_new && !table.options.accept_partial) {
    remarks.warn("{} is partial, so {} keeps its row; finish the run, or pass --accept-partial",
                 run.origin, describe(key));
    return;
  }
  const bool had_better = had_complete && !old->slight && (is_new || !table.may_lack_marks);
  if (is_slight && had_better && !table.options.accept_partial) {
    if (is_new) {
      remarks.warn("{} is slight ({}), so {} keeps its row; tune in full, or pass --accept-partial",
                   run.origin, run.thoroughness.why, describe(key));
    }
    return;
  }
  if (run.source == Run::Source::kDatabase && had_complete && is_new && is_careful) {
    remarks.note("{} keeps rows that differ from the database's; --compat takes those instead",
                 describe(key));
    tuned.row = old->values;
    is_new = false;
    if (!tuned.has_timed_row(table.columns)) return;
  }
  if (!run.complete && is_new) remarks.warn("{} is partial, and so is its row", run.origin);
  if (is_slight && is_new && run.complete) {
    remarks.warn("{} is slight ({}), and so is its row", run.origin, run.thoroughness.why);
  }
  if (const Hazard* hazard = is_new ? table.hazard_of(tuned.row) : nullptr) {
    remarks.warn("{}: the winner on {} is unsafe: {}", table.title(), describe(key), hazard->why);
  }
  table.rows[key] = {key, tuned.row, !run.complete && (is_new || !had_complete),
                     0,   is_slight, problem_rows(table, tuned, old)};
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
  for (const Row& row : table.merged_rows) {
    if (row.key.level != Level::kDevice || !removed_names.contains(row.key.device.name))
      table.rows.emplace(row.key, row);
  }
  for (const auto& [device, its_runs] : runs) add_device(table, device, its_runs);
  if (!table.merged_rows.empty())
    table.remarks.note("{}: resolved a merge conflict", table.title());
  for (const Row& row : table.merged_rows) {
    if (row.key.level != Level::kDevice || table.tuned.contains(row.key.device) ||
        !table.rows.contains(row.key))
      continue;
    if (table.rows.at(row.key).values == row.values) continue;
    table.remarks.warn(
        "{}: the sides of the merge differ on {}, and no result decides; kept this branch's row",
        table.title(), describe(row.key));
  }
  for (const auto& entry : table.tuned) changed.push_back(entry.first);
  if (table.header.dialect->is_exact) point_out_near_matches(table);
  return changed;
}

}  // namespace hone
