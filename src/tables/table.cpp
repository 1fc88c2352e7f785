#include "tables/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace hone {

RowKey key_at(Level level, Device device) {
  if (level >= Level::kArchitecture) device.name.clear();
  if (level >= Level::kVendor) device.architecture.clear();
  if (level == Level::kGlobal) device = {};
  return {std::move(device), level};
}

std::string describe(const RowKey& key) {
  const auto& [vendor, type, architecture, name] = key.device;
  if (key.level == Level::kGlobal) return printable(type.empty() ? "global" : type) + " default";
  if (key.level == Level::kDevice) {
    return printable(architecture.empty() ? name : fmt::format("{} ({})", name, architecture));
  }
  return printable(fmt::format("{} {} {}{}default", vendor, type, architecture,
                               architecture.empty() ? "" : " "));
}

void change_values(Table& table, const std::function<Configuration(const Configuration&)>& change) {
  for (Row& row : table.rows) {
    row.values = change(row.values);
    for (auto& problem : row.problems) problem.second = change(problem.second);
    for (Configuration& values : row.shortlist) values = change(values);
    for (const auto& [values, passed] : std::exchange(row.wrong, {}))
      row.wrong[change(values)] = passed;
  }
}

Request leaving_open(const Table& table, Request request, bool facts_too) {
  for (const std::string& name : table.requirements.formulas().scope.variables) {
    if (facts_too || !database::detail::is_device_fact(name))
      request.borrowed.emplace(name, database::detail::kOpenValue);
  }
  return request;
}

std::vector<Request> awkward_requests(const Table& table) {
  std::vector<Request> requests(1);
  for (const std::int64_t more : {64, 16, 8, 4, 2, 1}) {
    NamedValues sizes;
    for (const auto& [word, text] : table.requirements.lines()) {
      // Flags and derived sizes are left as they are.
      const std::vector<std::string> sides = split(text, '=');
      const std::int64_t size = word == "size" ? parse_integer(trim(sides.back())).value_or(0) : 0;
      if (size > 0 && sides.size() == 2) sizes.emplace(trim(sides[0]), size + more);
    }
    if (!sizes.empty()) requests.push_back({sizes});
  }
  return requests;
}

std::vector<Configuration> rows_for_other_sizes(const Table& table, const Row& row,
                                                const std::vector<Configuration>& ranked) {
  std::vector<Configuration> rows;
  for (const Request& request : awkward_requests(table)) {
    RowTest test(table, row.key, leaving_open(table, request), true);
    const auto suits = [&](const Configuration& one) {
      return !row.wrong.contains(one) && test.suits(one);
    };
    if (suits(row.values) || std::ranges::any_of(rows, suits)) continue;
    if (const auto best = std::ranges::find_if(ranked, suits); best != ranked.end())
      rows.push_back(*best);
  }
  return rows;
}

std::optional<std::string> find_device_type(std::string_view text) {
  for (const char* type : {"CPU", "GPU", "accelerator", "default"}) {
    if (lower_case(type) == lower_case(text)) return type;
  }
  return std::nullopt;
}

}  // namespace hone
