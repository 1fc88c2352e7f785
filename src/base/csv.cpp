#include "base/csv.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

// The first one outside quotation marks. A tab beside another separator is only padding.
char separator_of(std::string_view header) {
  char separator = ',';
  bool quoted = false;
  for (const char c : header) {
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == ',' || c == ';')) return c;
    if (!quoted && c == '\t') separator = c;
  }
  return separator;
}

}  // namespace

std::string shown_cell(std::string_view cell) {
  return printable(cell.substr(0, 40));
}

CsvReader::CsvReader(std::string_view text, std::string origin, std::size_t max_rows)
    : rest_(text), origin_(std::move(origin)) {
  // Counted first, so that a refusal does not wait for the rows to be read.
  const auto lines =
      std::max(std::ranges::count(trim(text), '\n'), std::ranges::count(trim(text), '\r'));
  if (std::cmp_greater(lines, max_rows)) {
    throw Error("{}: over the limit of {} rows", origin_, max_rows);
  }
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  std::optional<std::string_view> header = next_line();
  // A line such as "sep=;" is a hint for Excel.
  if (header && header->size() == 5 && header->starts_with("sep=")) header = next_line();
  if (!header) throw Error("{}: the file is empty", origin_);
  separator_ = separator_of(*header);
  names_ = cells_of(*header);
  while (names_.size() > 1 && names_.back().empty()) names_.pop_back();
}

std::optional<std::vector<std::string>> CsvReader::next() {
  const std::optional<std::string_view> line = next_line();
  if (!line) return std::nullopt;
  std::vector<std::string> cells = cells_of(*line);
  while (cells.size() > names_.size() && cells.back().empty()) cells.pop_back();
  if (cells.size() != names_.size()) {
    fail(fmt::format("expected {} values, found {}", names_.size(), cells.size()));
  }
  return cells;
}

std::optional<double> CsvReader::number(std::string cell) const {
  if (separator_ != ',') std::ranges::replace(cell, ',', '.');
  return parse_real(cell);
}

std::string CsvReader::line_of(std::vector<std::string> cells) const {
  for (std::string& cell : cells) {
    if (cell.find_first_of(std::string{separator_, '"'}) == std::string::npos) continue;
    cell = '"' + join(split(cell, '"'), "\"\"") + '"';
  }
  return join(cells, std::string(1, separator_)) + '\n';
}

void CsvReader::fail(std::string_view cause) const {
  throw Error("{}:{}: {}", origin_, line_, cause);
}

std::optional<std::string_view> CsvReader::next_line() {
  while (!rest_.empty()) {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++line_;
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos) return line;
  }
  return std::nullopt;
}

std::vector<std::string> CsvReader::cells_of(std::string_view line) const {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[++i];
    } else if (line[i] == '"') {
      quoted = !quoted;
    } else if (line[i] != separator_ || quoted) {
      cells.back() += line[i];
    } else if (cells.size() == kMaxCsvColumns) {
      fail(fmt::format("over the limit of {} columns", kMaxCsvColumns));
    } else {
      cells.emplace_back();
    }
  }
  if (quoted) fail("a quotation mark is not closed");
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

}  // namespace hone
