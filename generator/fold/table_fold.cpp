#include "generator/fold/table_fold.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hone {

TableFold::TableFold(Header found, const Table* theirs, const RunsByDevice& its_runs,
                     const Columns& all_columns, const GenerateOptions& given)
    : header(std::move(found)), runs(its_runs), columns(all_columns), options(given) {
  const auto widen = [&](Table& table) {
    if (table.parameter_names != columns.names() && !table.rows.empty()) {
      const Configuration filler = columns.filled(
          name_values(table.parameter_names, table.rows[0].values), "the existing rows", remarks);
      const std::vector<std::size_t> places = columns.places(table.parameter_names);
      change_values(table,
                    [&](const Configuration& values) { return overlay(filler, places, values); });
    }
    table.parameter_names = columns.names();
  };
  Table& table = header.table;
  widen(table);
  if (theirs != nullptr) {
    Table other = *theirs;
    widen(other);
    merged_rows = std::move(other.rows);
  }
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
  Table before{
      header.table.family, header.table.precision, header.table.kernel_set, columns.names(), {}};
  Table after = before;
  for (const auto& entry : old_rows) before.rows.push_back(entry.second);
  for (const auto& entry : rows) after.rows.push_back(entry.second);
  add_row_changes(before, after, plan.rows, plan.problem_rows);
  for (std::size_t i = reported; i < plan.rows.size(); ++i) {
    if (effects.contains(plan.rows[i].key)) plan.rows[i].effect = effects.at(plan.rows[i].key);
  }
  return plan.rows.size() > reported;
}

}  // namespace hone
