#include "family/problems.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

class ProblemList {
 public:
  void add(const WeightedProblem& problem) {
    const auto [place, is_new] =
        places_.try_emplace({problem.sizes, problem.precision}, problems_.size());
    if (is_new) {
      problems_.push_back(problem);
    } else {
      problems_[place->second].calls += problem.calls;
    }
  }

  const std::vector<WeightedProblem>& problems() const { return problems_; }

 private:
  std::vector<WeightedProblem> problems_;
  std::map<std::pair<NamedValues, std::optional<Precision>>, std::size_t> places_;
};

// The columns' names as the family spells them.
std::vector<std::string> problem_columns(const CsvReader& csv, const Family& family) {
  std::vector<std::string> known = family.size_names();
  known.insert(known.end(), {"precision", "calls"});
  std::vector<std::string> columns;
  for (const std::string& name : csv.names()) {
    auto found = std::ranges::find(known, name);
    if (found == known.end()) found = std::ranges::find(known, lower_case(name), lower_case);
    if (found == known.end()) csv.fail(unknown_name("column", name, known));
    if (std::ranges::count(columns, *found) > 0) {
      csv.fail(fmt::format("two columns are named '{}'", *found));
    }
    columns.push_back(*found);
  }
  return columns;
}

std::int64_t whole_cell(const CsvReader& csv, const std::string& column, const std::string& cell) {
  if (lower_case(cell) == "true" || lower_case(cell) == "false") return lower_case(cell) == "true";
  // "1.000" is one in some countries and a thousand in others.
  if (cell.size() > 4 && cell.size() < 8 && cell.find_first_of(".,") == cell.size() - 4 &&
      cell[0] != '0') {
    csv.fail(fmt::format("{} is '{}'; write a whole number, with no thousands separator", column,
                         shown_cell(cell)));
  }
  const std::optional<double> number = csv.number(cell);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) {
    csv.fail(fmt::format("{} is '{}'; expected a whole number", column, shown_cell(cell)));
  }
  return static_cast<std::int64_t>(*number);
}

WeightedProblem problem_from(const CsvReader& csv, const std::vector<std::string>& columns,
                             const std::vector<std::string>& cells, const Family& family) {
  const std::vector<std::string> sizes = family.size_names();
  WeightedProblem problem;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    if (std::ranges::count(sizes, columns[i]) > 0) {
      problem.sizes[columns[i]] = whole_cell(csv, columns[i], cells[i]);
    } else if (columns[i] == "calls") {
      problem.calls = csv.number(cells[i]).value_or(-1);
      if (problem.calls < 0 || problem.calls > 1e18) {
        csv.fail(fmt::format("calls is '{}'; expected 0 to 1e18", shown_cell(cells[i])));
      }
    } else {
      problem.precision = find_precision(std::to_string(whole_cell(csv, columns[i], cells[i])));
      if (!problem.precision) {
        csv.fail(fmt::format("precision is '{}'; expected 16, 32, 64, 3232 or 6464",
                             shown_cell(cells[i])));
      }
    }
  }
  try {
    problem.sizes = family.sizes_with(problem.sizes);
  } catch (const Error& error) {
    csv.fail(error.what());
  }
  return problem;
}

}  // namespace

std::vector<WeightedProblem> parse_problems(std::string_view text, const std::string& origin,
                                            const Family& family) {
  CsvReader csv(text, origin, kMaxProblemRows);
  const std::vector<std::string> columns = problem_columns(csv, family);
  ProblemList list;
  while (const auto cells = csv.next()) {
    const WeightedProblem problem = problem_from(csv, columns, *cells, family);
    if (problem.calls > 0) list.add(problem);
  }
  if (list.problems().empty()) throw Error("{}: there are no problems below the names", origin);
  return list.problems();
}

std::vector<WeightedProblem> read_problems(const std::filesystem::path& file,
                                           const Family& family) {
  return parse_problems(read_text(file, kMaxProblemsBytes), file.string(), family);
}

std::vector<WeightedProblem> problems_in(const std::vector<WeightedProblem>& problems,
                                         Precision precision) {
  ProblemList list;
  for (const WeightedProblem& problem : problems) {
    if (problem.precision.value_or(precision) != precision) continue;
    list.add({problem.sizes, problem.calls, precision});
  }
  return list.problems();
}

}  // namespace hone
