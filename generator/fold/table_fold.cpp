#include "generator/fold/table_fold.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hone {

TableFold::TableFold(Header found, const Columns& all_columns, const GenerateOptions& given)
    : header(std::move(found)), columns(all_columns), options(given) {
  Table& table = header.table;
  if (table.parameter_names != columns.names() && !table.rows.empty()) {
    const Configuration filler =
        columns.filler(table.parameter_names, "the existing rows", remarks);
    const std::vector<std::size_t> places = columns.places(table.parameter_names);
    for (Row& row : table.rows) row.values = overlay(filler, places, row.values);
  }
  table.parameter_names = columns.names();
  for (const Row& row : table.rows) {
    if (row.repeat == 0) old_rows.emplace(row.key, row);
  }
  rows = old_rows;
}

std::string TableFold::title() const {
  return fmt::format("{} {}", header.table.family, number_of(header.table.precision));
}

const Hazard* TableFold::hazard_of(const Configuration& values) const {
  const Family* family = columns.description();
  const Table& table = header.table;
  if (family == nullptr || !family->kernel_sets.contains(table.kernel_set)) return nullptr;
  return family->find_hazard(table.kernel_set,
                             family->configuration_from(name_values(columns.names(), values)),
                             table.precision);
}

bool TableFold::has_devices() const {
  return std::ranges::any_of(rows,
                             [](const auto& row) { return row.first.level == Level::kDevice; });
}

Header TableFold::surviving() const {
  Header now = header;
  now.table.rows.clear();
  std::set<RowKey> seen;
  for (const Row& row : header.table.rows) {
    if (row.repeat > 0 || !seen.insert(row.key).second) {
      now.table.rows.push_back(row);
    } else if (rows.contains(row.key)) {
      now.table.rows.push_back(rows.at(row.key));
    }
  }
  return now;
}

std::vector<Row> TableFold::added() const {
  std::vector<Row> found;
  for (const auto& [key, row] : rows) {
    if (!old_rows.contains(key)) found.push_back(row);
  }
  return found;
}

bool TableFold::report_to(UpdatePlan& plan) const {
  const std::size_t reported = plan.rows.size();
  plan.kept.insert(plan.kept.end(), kept.begin(), kept.end());
  plan.remarks.add(remarks);
  const auto values_in = [&](const std::map<RowKey, Row>& among, const RowKey& key) {
    const auto row = among.find(key);
    return row == among.end() ? std::nullopt
                              : std::optional(name_values(columns.names(), row->second.values));
  };
  std::map<RowKey, Row> all = rows;
  all.insert(old_rows.begin(), old_rows.end());
  for (const auto& [key, row] : all) {
    const auto old = old_rows.find(key);
    if (old != old_rows.end() && rows.contains(key) && old->second.values == row.values) continue;
    const auto effect = effects.find(key);
    plan.rows.push_back({header.table.family, header.table.precision, key, values_in(old_rows, key),
                         values_in(rows, key),
                         effect == effects.end() ? std::nullopt : std::optional(effect->second)});
  }
  return plan.rows.size() > reported;
}

}  // namespace hone
