#include "generator/fold/table_fold.hpp"

namespace hone {
namespace {

// Where only one stage of a family was tuned, the other's parameters keep the values in force.
NamedValues values_in_force(TableFold& table, const TunedDevice& device) {
  const NamedValues tuned = device.overall();
  if (!device.run().is_part || tuned.size() >= table.columns.names().size()) return {};
  auto found = table.header.find_row(device.identity);
  if (!found) return {};
  std::erase_if(found->parameters, [&](const auto& one) { return tuned.contains(one.first); });
  table.remarks.warn("{}: {} has results for only one stage, and keeps {}, the value in force",
                     table.title(), describe({device.identity}), to_text(found->parameters));
  return found->parameters;
}

Row fresh_row(TableFold& table, const TunedDevice& device, const Row* old) {
  const NamedValues in_force = values_in_force(table, device);
  const std::string what =
      device.run().origin + (device.run().is_part ? ", which is only one stage" : "");
  const auto to_columns = [&](NamedValues named, Remarks& remarks) {
    named.insert(in_force.begin(), in_force.end());
    return table.columns.filled(std::move(named), what, remarks);
  };
  Remarks ignored;
  Row row = device.to_row(table.header.table, old,
                          [&](const NamedValues& named) { return to_columns(named, ignored); });
  row.values = to_columns(device.overall(), table.remarks);
  row.key = {device.identity};
  row.slight = row.slight && table.options.rule->is_careful();
  return row;
}

void add_device(TableFold& table, const Device& device, const RunList& runs) {
  const GenerateOptions& options = table.options;
  Remarks& remarks = table.remarks;
  const RowPurpose purpose{table.header.table.kernel_set, options.barred,
                           options.format->is_generated_whole()};
  TunedDevice tuned{options.rule->answer(runs, table.columns.description(), purpose, remarks),
                    device};
  if (tuned.leaders.empty()) return;
  const Run& run = tuned.run();
  const RowKey key{device};
  const Row* old = table.rows.contains(key) ? &table.rows.at(key) : nullptr;
  Row row = fresh_row(table, tuned, old);
  const bool is_new = old == nullptr || old->values != row.values;
  const std::string flaw =
      run.complete ? fmt::format("slight ({})", run.thoroughness.why) : "partial";
  if (const auto kept = options.accept_partial ? std::nullopt : better_old_row(old, row)) {
    if (is_new) {
      remarks.warn("{} is {}, so {} keeps its row; {}, or pass --accept-partial", run.origin, flaw,
                   describe(key), run.complete ? "tune in full" : "finish the run");
    }
    table.rows[key] = *kept;
    return;
  }
  tuned.row = row.values;
  if (is_new && run.source == Run::Source::kDatabase && old != nullptr && !old->partial &&
      options.rule->is_careful()) {
    if (table.hazard_of(old->values) == nullptr) {
      remarks.note("{} keeps rows that differ from the database's; --compat takes those instead",
                   describe(key));
    }
    tuned.row = row.values = old->values;
    if (!tuned.has_timed_row(table.columns)) return;
  } else if (is_new) {
    if (row.partial || row.slight) remarks.warn("{} is {}, and so is its row", run.origin, flaw);
    if (const Hazard* hazard = table.hazard_of(row.values))
      remarks.warn("{}: the winner on {} is unsafe: {}", table.title(), describe(key), hazard->why);
  }
  table.rows[key] = std::move(row);
  table.tuned.emplace(device, std::move(tuned));
}

void point_out_near_matches(TableFold& table) {
  std::map<Device, const RowKey*> spellings;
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

std::vector<Device> update_device_rows(TableFold& table,
                                       const std::set<std::string>& removed_names) {
  std::vector<Device> changed;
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
  for (const auto& [device, runs] : table.runs) add_device(table, device, runs);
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
