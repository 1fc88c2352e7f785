#include "generator/review/markdown.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hone {
namespace {

std::string shown_and_folded(const std::string& head, const std::vector<std::string>& lines,
                             std::size_t most_shown) {
  constexpr std::size_t kLongestBlock = 14000;
  std::string shown;
  std::string rest;
  std::size_t count = 0;
  for (; count < lines.size() && shown.size() + rest.size() < kLongestBlock; ++count) {
    (count < most_shown ? shown : rest) += lines[count] + '\n';
  }
  if (count < lines.size()) {
    (rest.empty() ? shown : rest) += fmt::format("\nand {} more\n", lines.size() - count);
  }
  const std::string text = head + shown + '\n';
  if (rest.empty()) return text;
  return text + folded(fmt::format("{} more", lines.size() - most_shown), head + rest + '\n');
}

}  // namespace

std::string markdown(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*[]<>|&#~$").find(c) != std::string_view::npos) safe += '\\';
    safe += c;
    if (c == '@') safe += "&#8203;";
  }
  return safe;
}

std::string markdown_table(const Cells& rows, std::size_t most_shown) {
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows) {
    std::string& line = lines.emplace_back("|");
    for (const std::string& cell : row) line += fmt::format(" {} |", markdown(cell));
  }
  const std::string head = fmt::format("{}\n|{}|\n", lines[0],
                                       join(std::vector<std::string>(rows[0].size(), "---"), "|"));
  return shown_and_folded(head, {lines.begin() + 1, lines.end()}, most_shown);
}

std::string markdown_list(const std::vector<std::string>& items, std::size_t most_shown) {
  constexpr std::size_t kLongestItem = 3000;
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const std::string& item : items) {
    lines.push_back("- " + markdown(item.substr(0, kLongestItem)));
  }
  return shown_and_folded("", lines, most_shown);
}

std::string folded(std::string_view summary, const std::string& body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", summary, body);
}

void Statements::add(const std::string& statement, const Run& run) {
  if (!tables_.contains(statement)) statements_.push_back(statement);
  tables_[statement][run.family].insert(number_of(run.precision));
}

std::vector<std::string> Statements::lines() const {
  std::vector<std::string> lines;
  for (const std::string& statement : statements_) {
    std::map<std::set<int>, std::vector<std::string>> by_precisions;
    for (const auto& [family, precisions] : tables_.at(statement)) {
      by_precisions[precisions].push_back(family);
    }
    std::vector<std::string> groups;
    for (const auto& [precisions, names] : by_precisions) {
      std::vector<std::string> numbers;
      for (const int precision : precisions) numbers.push_back(std::to_string(precision));
      groups.push_back(fmt::format("{} in {}", join(names, ", "), join(numbers, ", ")));
    }
    lines.push_back(fmt::format("{} ({})", statement, join(groups, "; ")));
  }
  return lines;
}

}  // namespace hone
