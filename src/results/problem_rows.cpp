#include "results/problem_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hone {
namespace {

std::string speedup_over(const Configuration& other, const TunedProblem& problem,
                         const Result& result) {
  if (other == problem.winner) return "same row";
  const auto race = std::ranges::find(result.races, problem.sizes, &Race::sizes);
  if (race == result.races.end()) return "-";
  const auto timed = std::ranges::find(race->measurements, other, &Measurement::values);
  if (timed == race->measurements.end() || !timed->ok() || problem.time_ms <= 0) return "-";
  return fmt::format("{:.2f}x", timed->time_ms / problem.time_ms);
}

// Sizes that are 0 in all problems, such as an unused transposition, only lengthen the lines.
NamedValues telling_sizes(NamedValues sizes, const std::vector<TunedProblem>& problems) {
  std::erase_if(sizes, [&](const auto& size) {
    return std::ranges::all_of(problems, [&](const TunedProblem& problem) {
      return !problem.sizes.contains(size.first) || problem.sizes.at(size.first) == 0;
    });
  });
  return sizes;
}

}  // namespace

ProblemRows problem_rows(const Result& result) {
  const bool has_library = std::ranges::any_of(
      result.problems, [](const TunedProblem& problem) { return problem.library_ms > 0; });
  ProblemRows table;
  table.cells = {{"problem", "calls", "row", "time", "over the overall row"}};
  if (has_library) table.cells[0].emplace_back("over the library's call");
  for (const TunedProblem& problem : result.problems) {
    const NamedValues row = name_values(result.parameter_names, problem.winner);
    const auto number = std::ranges::find(table.rows, row) - table.rows.begin() + 1;
    if (number > std::ssize(table.rows)) table.rows.push_back(row);
    table.cells.push_back({to_text(telling_sizes(problem.sizes, result.problems)),
                           fmt::format("{}", problem.calls), std::to_string(number),
                           format_time(problem.time_ms),
                           speedup_over(result.winner, problem, result)});
    if (!has_library) continue;
    const bool was_compared = problem.library_ms > 0 && problem.call_ms > 0;
    table.cells.back().push_back(
        was_compared ? fmt::format("{:.2f}x", problem.library_ms / problem.call_ms) : "-");
  }
  return table;
}

}  // namespace hone
