#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

inline constexpr std::size_t kMaxCsvColumns = 64;

// Reads a table as spreadsheets save it: with commas, semicolons or tabs, quotation marks, any line
// ends, and empty lines or columns around it.
class CsvReader {
 public:
  // The columns are named by the first line with a cell that `is_known`, or else by the last one
  // before the first number. `text` must outlive the reader. `origin` names it in errors.
  CsvReader(std::string_view text, std::string origin, std::size_t max_rows,
            const std::function<bool(const std::string&)>& is_known);

  // The lines above the names, as they stand.
  std::string_view title() const { return title_; }
  const std::vector<std::string>& names() const { return names_; }
  // The trimmed cells of the next row, one for each name.
  std::optional<std::vector<std::string>> next();

  // A cell as a number. Where commas do not separate cells, they are decimal commas.
  std::optional<double> number(std::string cell) const;

  // A row as this table would have it.
  std::string line_of(std::vector<std::string> cells) const;

  std::size_t line() const { return line_; }
  // Throws an Error with the file and the line last read.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool skip_empty_lines();
  void end_line();
  std::vector<std::string> take_cells();

  std::string_view title_;
  std::string_view rest_;
  std::string origin_;
  std::size_t line_ = 0;
  std::size_t lines_ended_ = 0;
  char separator_ = ',';
  std::vector<std::string> names_;
};

// The start of a cell, fit for a message.
std::string shown_cell(std::string_view cell);

}  // namespace hone
