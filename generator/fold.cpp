#include "generator/fold.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hone {

TableFold::TableFold(Header header, const Columns& columns, const FoldRules& rules)
    : header_(std::move(header)), columns_(columns), rules_(rules) {
  Table& table = header_.table;
  if (table.parameter_names != columns.names() && !table.rows.empty()) {
    const Configuration filler =
        columns.filler(table.parameter_names, "the existing rows", changes_.remarks);
    const std::vector<std::size_t> places = columns.places(table.parameter_names);
    for (Row& row : table.rows) row.values = overlay(filler, places, row.values);
  }
  table.parameter_names = columns.names();
  for (const Row& row : table.rows) {
    if (row.repeat == 0) old_rows_.emplace(row.key, row);
  }
  rows_ = old_rows_;
}

std::string TableFold::title() const {
  return fmt::format("{} {}", header_.table.family, number_of(header_.table.precision));
}

const Hazard* TableFold::hazard_of(const Configuration& values) const {
  const Family* family = columns_.description();
  const Table& table = header_.table;
  if (family == nullptr || !family->kernel_sets.contains(table.kernel_set)) return nullptr;
  return family->find_hazard(table.kernel_set,
                             family->configuration_from(name_values(columns_.names(), values)),
                             table.precision);
}

void TableFold::fold(const RunsByDevice& runs) {
  remove_devices();
  for (const auto& [device, its_runs] : runs) add_device(device, its_runs);
  if (header_.dialect == Dialect::kClblast) point_out_near_matches();
  update_defaults();
  chooser_ = DefaultChooser();
}

void TableFold::remove_devices() {
  std::erase_if(rows_, [&](const auto& entry) {
    const RowKey& key = entry.first;
    if (key.level != Level::kDevice || !rules_.removed_names.contains(key.device.name))
      return false;
    for (const Level level : {Level::kArchitecture, Level::kVendor, Level::kGlobal}) {
      touched_groups_.insert(key_at(level, key.device));
    }
    return true;
  });
}

Configuration TableFold::row_from(const DeviceIdentity& device,
                                  const std::vector<Session>& leaders) {
  NamedValues tuned;
  for (const Session& leader : leaders) {
    tuned.merge(name_values(leader.first().parameter_names, fastest(leader.timings()).first));
  }
  const Run& run = leaders[0].first();
  if (run.is_part && tuned.size() < columns_.names().size()) {
    if (auto in_force = find_row(header_.table, header_.dialect, device)) {
      std::erase_if(in_force->parameters,
                    [&](const auto& one) { return tuned.contains(one.first); });
      changes_.remarks.warn(
          "{}: {} has results for only one stage, and keeps {}, the value in force", title(),
          describe({device}), to_text(in_force->parameters));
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
  return overlay(columns_.filler(names, what, changes_.remarks), columns_.places(names), values);
}

void TableFold::add_device(const DeviceIdentity& device, const std::vector<const Run*>& runs) {
  Remarks& remarks = changes_.remarks;
  Member member;
  member.sessions = group_sessions(runs, rules_.compat);
  member.leaders =
      leading_sessions(member.sessions, columns_.description(), rules_.compat, remarks);
  member.row = row_from(device, member.leaders);

  const Run& run = member.leaders[0].first();
  const RowKey key{device};
  const auto old = old_rows_.find(key);
  bool is_new = old == old_rows_.end() || old->second.values != member.row;
  const bool had_complete = old != old_rows_.end() && !old->second.partial;
  if (!run.complete && had_complete && is_new && !rules_.accept_partial) {
    remarks.warn("{} is partial, so {} keeps its row; finish the run, or pass --accept-partial",
                 run.origin, describe(key));
    return;
  }
  // The headers are made from database.json, so where they disagree it is the older one.
  if (run.source == Run::Source::kClblastDatabase && had_complete && is_new && !rules_.compat) {
    remarks.note("{} keeps rows that differ from the database's; --compat takes those instead",
                 describe(key));
    member.row = old->second.values;
    is_new = false;
    if (!member.has_timed_row(columns_)) return;
  }
  if (!run.complete && is_new) remarks.warn("{} is partial, and so is its row", run.origin);
  if (const Hazard* hazard = is_new ? hazard_of(member.row) : nullptr) {
    remarks.warn("{}: the winner on {} is unsafe: {}", title(), describe(key), hazard->why);
  }
  rows_[key] = {key, member.row, !run.complete && (is_new || !had_complete)};
  members_.emplace(device, std::move(member));
  for (const Level level : {Level::kArchitecture, Level::kVendor, Level::kGlobal}) {
    touched_groups_.insert(key_at(level, device));
  }
}

void TableFold::point_out_near_matches() {
  std::map<DeviceIdentity, const RowKey*> spellings;
  for (const auto& [key, row] : rows_) {
    if (key.level != Level::kDevice || members_.empty()) continue;
    const RowKey* other = spellings.emplace(loose_identity(key.device), &key).first->second;
    if (other != &key && !(old_rows_.contains(key) && old_rows_.contains(*other))) {
      changes_.remarks.note(
          "{} and {} look like one device under two drivers; CLBlast's lookup is exact, so each "
          "has "
          "a row",
          describe(*other), describe(key));
    }
  }
}

bool TableFold::has_devices() const {
  return std::ranges::any_of(rows_,
                             [](const auto& row) { return row.first.level == Level::kDevice; });
}

void TableFold::borrow_global_default(const TableFold& other) {
  const RowKey global{{}, Level::kGlobal};
  rows_[global] = other.rows_.at(global);
}

Header TableFold::surviving() const {
  Header header = header_;
  header.table.rows.clear();
  std::set<RowKey> seen;
  for (const Row& row : header_.table.rows) {
    if (row.key.level == Level::kDevice && rules_.removed_names.contains(row.key.device.name))
      continue;
    if (row.repeat > 0 || !seen.insert(row.key).second) {
      header.table.rows.push_back(row);
    } else if (const auto now = rows_.find(row.key); now != rows_.end()) {
      header.table.rows.push_back(now->second);
    }
  }
  return header;
}

std::vector<Row> TableFold::added() const {
  std::vector<Row> rows;
  for (const auto& [key, row] : rows_) {
    if (!old_rows_.contains(key)) rows.push_back(row);
  }
  return rows;
}

TableChanges TableFold::changes() const {
  TableChanges changes = changes_;
  const auto values_in = [&](const std::map<RowKey, Row>& rows, const RowKey& key) {
    const auto row = rows.find(key);
    return row == rows.end() ? std::nullopt
                             : std::optional(name_values(columns_.names(), row->second.values));
  };
  std::map<RowKey, Row> all = rows_;
  all.insert(old_rows_.begin(), old_rows_.end());
  for (const auto& [key, row] : all) {
    const auto old = old_rows_.find(key);
    if (old != old_rows_.end() && rows_.contains(key) && old->second.values == row.values) continue;
    const auto effect = effects_.find(key);
    changes.rows.push_back(
        {header_.table.family, header_.table.precision, key, values_in(old_rows_, key),
         values_in(rows_, key),
         effect == effects_.end() ? std::nullopt : std::optional(effect->second)});
  }
  return changes;
}

}  // namespace hone
