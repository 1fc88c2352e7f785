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

std::string shown_cell(std::string_view cell) {
  return printable(cell.substr(0, 40));
}

class CsvLines {
 public:
  CsvLines(std::string_view text, const std::string& origin) : rest_(text), origin_(origin) {}

  // The cells of the next line that has anything in them.
  std::optional<std::vector<std::string>> next() {
    while (!rest_.empty()) {
      const std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
      ++line_;
      if (line.find_first_not_of(" \t\r,") != std::string_view::npos) return cells_of(line);
    }
    return std::nullopt;
  }

  std::size_t line() const { return line_; }
  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view cause) const {
    throw Error("{}:{}: {}", origin_, line, cause);
  }

 private:
  std::vector<std::string> cells_of(std::string_view line) const {
    std::vector<std::string> cells(1);
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (quoted && line.substr(i).starts_with("\"\"")) {
        cells.back() += line[++i];
      } else if (line[i] == '"') {
        quoted = !quoted;
      } else if (line[i] != ',' || quoted) {
        cells.back() += line[i];
      } else if (cells.size() == kMaxRecordedColumns) {
        fail(fmt::format("over the limit of {} columns", kMaxRecordedColumns));
      } else {
        cells.emplace_back();
      }
    }
    if (quoted) fail("a quotation mark is not closed");
    for (std::string& cell : cells) cell = std::string(trim(cell));
    return cells;
  }

  std::string_view rest_;
  const std::string& origin_;
  std::size_t line_ = 0;
};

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

RecordedHeader header_of(const std::vector<std::string>& cells, const CsvLines& lines) {
  const auto is_time = [](const std::string& cell) { return lower_case(cell) == kTimeColumn; };
  if (std::ranges::count_if(cells, is_time) != 1 || cells.size() < 2) {
    lines.fail("expected the parameters' names and one time_ms, separated by commas");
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
                   const CsvLines& lines) {
  if (cells.size() != header.parameters.size() + 1) {
    lines.fail(
        fmt::format("expected {} values, found {}", header.parameters.size() + 1, cells.size()));
  }
  const std::string& time = cells[header.time_place];
  RecordedRow row{lines.line(), {}, parse_real(time)};
  if (!time.empty() && row.time_ms.value_or(0) <= 0) {
    lines.fail(fmt::format("time_ms is '{}'; expected a positive number, or nothing for a failure",
                           shown_cell(time)));
  }
  for (auto& [name, column] : header.parameters) {
    const std::string& cell = cells[column.place()];
    if (cell.empty()) lines.fail(fmt::format("'{}' has no value", shown_cell(name)));
    row.values.push_back(column.id_of(cell));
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
  // Counted first, so that a refusal does not wait for a million rows to be read.
  if (static_cast<std::size_t>(std::ranges::count(trim(text), '\n')) > kMaxRecordedRows) {
    throw Error("{}: over the limit of {} rows", origin, kMaxRecordedRows);
  }
  CsvLines lines(text, origin);
  const std::optional<std::vector<std::string>> names = lines.next();
  if (!names) throw Error("{}: the file is empty", origin);
  RecordedHeader header = header_of(*names, lines);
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
      lines.fail_at(row.line, "an earlier row gives this configuration another time");
    }
  }
  return recorded;
}

RecordedSpace read_recorded_space(const std::filesystem::path& path) {
  return parse_recorded_space(read_text(path, kMaxRecordedBytes), path.string());
}

}  // namespace hone
