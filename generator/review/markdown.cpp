#include "generator/review/markdown.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace hone {
namespace {

std::string first_lines(const std::vector<std::string>& lines, std::size_t most) {
  constexpr std::size_t kLongestBlock = 12000;
  std::string text;
  std::size_t count = 0;
  for (; count < std::min(lines.size(), most) && text.size() < kLongestBlock; ++count) {
    text += lines[count] + '\n';
  }
  if (count < lines.size()) text += fmt::format("\nand {} more\n", lines.size() - count);
  return lines.empty() ? "" : text + '\n';
}

}  // namespace

std::string markdown(std::string_view text) {
  const std::string plain = printable(text);
  const auto is_in_word = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string safe;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char c = plain[at];
    if (c == '@' && !is_in_word(at - 1) && is_in_word(at + 1)) {
      // As code it mentions nobody, and still reads well in a terminal.
      const std::size_t start = at;
      while (is_in_word(at + 1) || plain[at + 1] == '@') ++at;
      safe += '`' + plain.substr(start, at + 1 - start) + '`';
      continue;
    }
    // An underscore within a word is no markup.
    if (c == '_' ? !is_in_word(at - 1) || !is_in_word(at + 1)
                 : std::string_view("\\`*[]<>|&#~$").find(c) != std::string_view::npos)
      safe += '\\';
    safe += c;
  }
  return safe;
}

std::string markdown_table(const Cells& rows) {
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows) {
    std::string& line = lines.emplace_back("|");
    for (const std::string& cell : row) line += fmt::format(" {} |", markdown(cell));
  }
  lines.insert(lines.begin() + 1,
               "|" + join(std::vector<std::string>(rows[0].size(), "---"), "|") + "|");
  return first_lines(lines, SIZE_MAX);
}

std::string markdown_list(const std::vector<std::string>& items, std::size_t most_shown) {
  constexpr std::size_t kLongestItem = 3000;
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const std::string& item : items) {
    lines.push_back("- " + markdown(item.substr(0, kLongestItem)));
  }
  return first_lines(lines, most_shown);
}

std::string folded(std::string_view summary, const std::string& body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", summary, body);
}

void Statements::add(const std::string& statement, const std::string& family, Precision precision) {
  if (!tables_.contains(statement)) statements_.push_back(statement);
  tables_[statement][family].insert(number_of(precision));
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
