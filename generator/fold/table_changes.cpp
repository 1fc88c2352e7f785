#include "generator/fold/table_changes.hpp"

#include <map>
#include <utility>

namespace hone {

void add_row_changes(const Table& before, const Table& after, std::vector<RowChange>& rows,
                     std::vector<RowChange>& problem_rows) {
  std::map<RowKey, std::pair<Row, Row>> all;  // a missing one has no values
  // Of two with one key, the lookup sees the first.
  for (auto row = before.rows.rbegin(); row != before.rows.rend(); ++row)
    all[row->key].first = *row;
  for (auto row = after.rows.rbegin(); row != after.rows.rend(); ++row) all[row->key].second = *row;
  const auto named = [](const Table& table, const Configuration& values) {
    return values.empty() ? std::nullopt
                          : std::optional(name_values(table.parameter_names, values));
  };
  for (auto& [key, sides] : all) {
    auto& [old, now] = sides;
    RowChange change{after.family, after.precision, after.kernel_set, key};
    change.before = named(before, old.values);
    change.after = named(after, now.values);
    for (const RowKey& wider :
         {key_at(Level::kVendor, key.device), RowKey{{"", key.device.type, "", ""}, Level::kGlobal},
          RowKey{{}, Level::kGlobal}}) {
      if (!change.before && !change.above && all.contains(wider))
        change.above = named(before, all.at(wider).first.values);
    }
    if (change.before != change.after) rows.push_back(change);
    for (const auto& [sizes, values] : now.problems) {
      change.before = named(before, old.problems[sizes]);
      change.after = named(after, values);
      change.sizes = sizes;
      if (change.before != change.after) problem_rows.push_back(change);
    }
  }
}

}  // namespace hone
