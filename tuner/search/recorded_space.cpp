#include "tuner/search/recorded_space.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

constexpr std::string_view kTimeColumn = "time_ms";

// One parameter's cells. Each distinct text is kept once.
class RecordedColumn {
 public:
  explicit RecordedColumn(std::size_t place) : place_(place) {}

  std::size_t place() const { return place_; }

  std::int64_t id_of(const std::string& cell) {
    return ids_.try_emplace(cell, std::ssize(ids_)).first->second;
  }

  // The value for each id. Unless all are whole numbers, they are places in `labels`.
  std::vector<std::int64_t> values(std::vector<std::string>& labels) const {
    std::vector<std::int64_t> values(ids_.size());
    std::vector<std::tuple<std::optional<double>, std::string, std::size_t>> sorted;
    bool all_whole = true;
    for (const auto& [cell, id] : ids_) {
      const std::optional<std::int64_t> whole = whole_number(cell);
      all_whole = all_whole && whole;
      values[static_cast<std::size_t>(id)] = whole.value_or(0);
      sorted.emplace_back(parse_real(cell), cell, id);
    }
    if (all_whole) return values;
    std::ranges::sort(sorted);
    for (const auto& [number, cell, id] : sorted) {
      values[id] = std::ssize(labels);
      labels.push_back(cell);
    }
    return values;
  }

 private:
  // Data-frame libraries write 16 as 16.0.
  static std::optional<std::int64_t> whole_number(std::string_view cell) {
    if (const std::optional<std::int64_t> integer = parse_integer(cell)) return integer;
    const std::optional<double> real = parse_real(cell);
    if (!real || *real != std::floor(*real) || std::abs(*real) > 1e15) return std::nullopt;
    return static_cast<std::int64_t>(*real);
  }

  std::size_t place_;
  std::map<std::string, std::int64_t> ids_;
};

struct RecordedHeader {
  std::map<std::string, RecordedColumn> parameters;
  std::size_t time_place = 0;
};

struct RecordedRow {
  std::size_t line;
  Configuration values;
  std::optional<double> time_ms;
};

RecordedHeader header_of(const std::vector<std::string>& cells, const CsvReader& lines) {
  const auto is_time = [](const std::string& cell) { return lower_case(cell) == kTimeColumn; };
  if (std::ranges::count_if(cells, is_time) != 1 || cells.size() < 2) {
    lines.fail("expected the parameters' names and one time_ms");
  }
  RecordedHeader header;
  for (std::size_t place = 0; place < cells.size(); ++place) {
    if (cells[place].empty()) lines.fail(fmt::format("column {} has no name", place + 1));
    if (is_time(cells[place])) {
      header.time_place = place;
    } else if (!header.parameters.try_emplace(cells[place], place).second) {
      lines.fail(fmt::format("two columns are named '{}'", shown_cell(cells[place])));
    }
  }
  return header;
}

RecordedRow row_of(const std::vector<std::string>& cells, RecordedHeader& header,
                   const CsvReader& lines) {
  const std::string& time = cells[header.time_place];
  RecordedRow row{lines.line(), {}, lines.number(time)};
  if (!time.empty() && row.time_ms.value_or(0) <= 0) {
    lines.fail(fmt::format("time_ms is '{}'; expected a positive number, or nothing for a failure",
                           shown_cell(time)));
  }
  for (auto& [name, column] : header.parameters) {
    const std::string& cell = cells[column.place()];
    if (cell.empty()) lines.fail(fmt::format("'{}' has no value", shown_cell(name)));
    const bool has_decimal_comma = cell.find(',') != std::string::npos && lines.number(cell);
    row.values.push_back(column.id_of(has_decimal_comma ? join(split(cell, ','), ".") : cell));
  }
  return row;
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
  CsvReader lines(text, origin, kMaxRecordedRows);
  RecordedHeader header = header_of(lines.names(), lines);
  std::vector<RecordedRow> rows;
  while (const std::optional<std::vector<std::string>> cells = lines.next()) {
    rows.push_back(row_of(*cells, header, lines));
  }
  if (rows.empty()) throw Error("{}: there are no rows below the names", origin);

  RecordedSpace recorded;
  for (const auto& [name, column] : header.parameters) {
    const std::vector<std::int64_t> values = column.values(recorded.labels.emplace_back());
    for (RecordedRow& row : rows) {
      std::int64_t& value = row.values[recorded.names.size()];
      value = values[static_cast<std::size_t>(value)];
    }
    recorded.names.push_back(name);
  }
  for (RecordedRow& row : rows) {
    if (recorded.time_ms.try_emplace(std::move(row.values), row.time_ms).first->second !=
        row.time_ms) {
      throw Error("{}:{}: an earlier row gives this configuration another time", origin, row.line);
    }
  }
  return recorded;
}

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  const std::string text = read_text(path, kMaxRecordedBytes);
  if (text.starts_with("\x1f\x8b")) throw Error("{}: unpack it with gunzip first", path.string());
  return trim(text).starts_with('{') ? parse_recorded_json(text, path.string())
                                     : parse_recorded_space(text, path.string());
}

}  // namespace hone
