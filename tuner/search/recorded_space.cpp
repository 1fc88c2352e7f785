#include "tuner/search/recorded_space.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

// Data-frame libraries write 16 as 16.0, and some spreadsheets 0.5 as 0,5.
std::int64_t value_in_cell(const std::string& cell, const CsvReader& lines) {
  try {
    const std::optional<double> number = parse_integer(cell) ? std::nullopt : lines.number(cell);
    return number ? number_value(*number) : parse_value(cell);
  } catch (const Error& error) {
    lines.fail(error.what());
  }
}

}  // namespace

Space RecordedSpace::space() const {
  std::vector<Configuration> members;
  members.reserve(time_ms.size());
  for (const auto& [values, time] : time_ms) members.push_back(values);
  return {names, std::move(members)};
}

std::optional<double> RecordedSpace::best_time_ms() const {
  std::optional<double> best;
  for (const auto& [values, time] : time_ms) {
    if (time && (!best || *time < *best)) best = time;
  }
  return best;
}

RecordedSpace parse_recorded_space(std::string_view text, const std::string& origin) {
  const auto is_time = [](const std::string& name) { return lower_case(name) == "time_ms"; };
  CsvReader lines(text, origin, kMaxRecordedRows, is_time);
  std::map<std::string, std::size_t> columns;
  std::vector<std::size_t> time_columns;
  for (std::size_t i = 0; i < lines.names().size(); ++i) {
    const std::string& name = lines.names()[i];
    if (is_time(name)) {
      time_columns.push_back(i);
    } else if (!columns.emplace(name, i).second) {
      lines.fail(fmt::format("two columns are named '{}'", shown_cell(name)));
    }
  }
  if (time_columns.size() != 1 || columns.empty())
    lines.fail("expected the parameters' names and one time_ms");

  RecordedSpace recorded;
  for (const auto& column : columns) recorded.names.push_back(column.first);
  while (const std::optional<std::vector<std::string>> cells = lines.next()) {
    const std::string& time = (*cells)[time_columns[0]];
    const std::optional<double> time_ms = lines.number(time);
    if (!time.empty() && time_ms.value_or(0) <= 0) {
      lines.fail(
          fmt::format("time_ms is '{}'; expected a positive number, or nothing for a failure",
                      shown_cell(time)));
    }
    Configuration values;
    for (const auto& [name, i] : columns) {
      if ((*cells)[i].empty()) lines.fail(fmt::format("'{}' has no value", shown_cell(name)));
      values.push_back(value_in_cell((*cells)[i], lines));
    }
    if (recorded.time_ms.try_emplace(std::move(values), time_ms).first->second != time_ms)
      lines.fail("an earlier row gives this configuration another time");
  }
  if (recorded.time_ms.empty()) throw Error("{}: there are no rows below the names", origin);
  return recorded;
}

RecordedSpace parse_recorded(std::string_view text, const std::string& origin) {
  return trim(text).starts_with('{') ? parse_recorded_json(text, origin)
                                     : parse_recorded_space(text, origin);
}

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  return parse_recorded(read_text(path, kMaxRecordedBytes), path.string());
}

}  // namespace hone
