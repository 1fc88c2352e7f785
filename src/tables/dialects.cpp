#include "tables/dialects.hpp"

#include <fmt/core.h>

#include <map>

namespace hone {

Precision read_precision(const BraceReader& reader, const BraceItem& item) {
  for (const Precision precision : kPrecisions) {
    if (item.text == fmt::format("Precision::k{}", precision_word(precision))) return precision;
  }
  reader.fail(item, "expected a precision such as Precision::kSingle");
}

void sort_parameters(const BraceReader& reader, const BraceItem& names, Table& table) {
  std::map<std::string, std::size_t> columns;
  for (const std::string& name : table.parameter_names) {
    if (!columns.emplace(name, columns.size()).second) {
      reader.fail(names, fmt::format("the parameter {} is named twice", name));
    }
  }
  if (columns.empty()) reader.fail(names, "the table has no parameters");
  table.parameter_names.clear();
  for (const auto& column : columns) table.parameter_names.push_back(column.first);
  for (Row& row : table.rows) {
    Configuration sorted;
    sorted.reserve(columns.size());
    for (const auto& column : columns) sorted.push_back(row.values[column.second]);
    row.values = std::move(sorted);
  }
}

}  // namespace hone
