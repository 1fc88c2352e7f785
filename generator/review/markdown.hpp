#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tables/run.hpp"

// GitHub's Markdown, in which foreign text stays text: no markup, no cell ended, nobody mentioned.
namespace hone {

using Cells = std::vector<std::vector<std::string>>;

std::string markdown(std::string_view text);

// The first row is the head. A long table or list is cut, as a pull request takes 65,536
// characters.
std::string markdown_table(const Cells& rows);
std::string markdown_list(const std::vector<std::string>& items, std::size_t most_shown = SIZE_MAX);

// `body` is Markdown already.
std::string folded(std::string_view summary, const std::string& body);

// Says each thing once, with the tables that it holds for.
class Statements {
 public:
  void add(const std::string& statement, const std::string& family, Precision precision);
  void add(const std::string& statement, const Run& run) {
    add(statement, run.family, run.precision);
  }
  // In the order that they were first made.
  std::vector<std::string> lines() const;

 private:
  std::vector<std::string> statements_;
  std::map<std::string, std::map<std::string, std::set<int>>> tables_;
};

}  // namespace hone
