#include "base/csv.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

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

CsvReader::CsvReader(std::string_view text, std::string origin, std::size_t max_rows,
                     const std::function<bool(const std::string&)>& is_known)
    : rest_(text), origin_(std::move(origin)) {
  // Counted first, so that a refusal does not wait for the rows to be read.
  const auto lines =
      std::max(std::ranges::count(trim(text), '\n'), std::ranges::count(trim(text), '\r'));
  if (std::cmp_greater(lines, max_rows)) {
    throw Error("{}: over the limit of {} rows", origin_, max_rows);
  }
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  const std::string_view whole = rest_;
  if (!skip_empty_lines()) throw Error("{}: the file is empty", origin_);
  const auto is_number = [&](const std::string& cell) { return number(cell).has_value(); };
  std::optional<CsvReader> before_numbers;
  do {
    title_ = whole.substr(0, whole.size() - rest_.size());
    separator_ = separator_of(first_line(rest_));
    names_ = take_cells();
    while (names_.size() > 1 && names_.back().empty()) names_.pop_back();
    if (std::ranges::any_of(names_, is_number)) break;
    if (std::ranges::any_of(names_, is_known)) return;
    before_numbers = *this;
  } while (skip_empty_lines());
  if (before_numbers) *this = *before_numbers;
}

std::optional<std::vector<std::string>> CsvReader::next() {
  if (!skip_empty_lines()) return std::nullopt;
  std::vector<std::string> cells = take_cells();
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
    if (cell.find_first_of(std::string{separator_, '"', '\r', '\n'}) == std::string::npos) continue;
    cell = '"' + with_escapes(cell, {{'"', "\"\""}}) + '"';
  }
  return join(cells, std::string(1, separator_)) + '\n';
}

void CsvReader::fail(std::string_view cause) const {
  throw Error("{}:{}: {}", origin_, line_, cause);
}

// Returns whether a line is left.
bool CsvReader::skip_empty_lines() {
  while (!rest_.empty() && first_line(rest_).find_first_not_of(" \t,;\"") == std::string::npos)
    end_line();
  return !rest_.empty();
}

void CsvReader::end_line() {
  rest_.remove_prefix(first_line(rest_).size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  line_ = ++lines_ended_;
}

// Quotation marks count only around a cell, which may then hold separators and line ends.
std::vector<std::string> CsvReader::take_cells() {
  line_ = lines_ended_ + 1;
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (; !rest_.empty() && (quoted || (rest_[0] != '\r' && rest_[0] != '\n'));
       rest_.remove_prefix(1)) {
    const char c = rest_[0];
    if (quoted && rest_.starts_with("\"\"")) {
      cells.back() += c;
      rest_.remove_prefix(1);
    } else if (c == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (c != separator_ || quoted) {
      cells.back() += c;
      if (c == '\n') ++lines_ended_;
    } else if (cells.size() == kMaxCsvColumns) {
      fail(fmt::format("over the limit of {} columns", kMaxCsvColumns));
    } else {
      cells.emplace_back();
    }
  }
  if (quoted) fail("a quotation mark is not closed");
  end_line();
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

}  // namespace hone
