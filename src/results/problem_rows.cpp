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

// The sizes that are usually above 1, unlike a flag or the count of a batch.
std::vector<std::string> dimensions_of(const Family* family) {
  std::vector<std::string> names;
  if (family == nullptr) return names;
  for (const auto& [name, usual] : family->sizes) {
    if (usual > 1) names.push_back(name);
  }
  // Only the description's text has their order.
  const std::size_t start = family->text.find("\"sizes\"");
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return family->text.find('"' + name + '"', start);
  });
  if (names.size() < 2) names.clear();
  return names;
}

}  // namespace

std::string problem_name(NamedValues sizes, const Family* description) {
  std::vector<std::string> lengths;
  for (const std::string& name : dimensions_of(description)) {
    lengths.push_back(
        std::to_string(sizes.emplace(name, description->sizes.at(name)).first->second));
    sizes.erase(name);
  }
  std::erase_if(sizes, [&](const auto& size) {
    return !lengths.empty() && description->sizes.contains(size.first) &&
           description->sizes.at(size.first) == size.second;
  });
  return printable(trim(join(lengths, " × ") + ' ' + to_text(sizes)));
}

ProblemRows problem_rows(const Result& result, const Family* description) {
  const bool has_library = std::ranges::any_of(
      result.problems, [](const TunedProblem& problem) { return problem.library_ms > 0; });
  ProblemRows table;
  table.cells = {{"problem", "calls", "row", "time", "over the overall row"}};
  if (const auto names = dimensions_of(description); !names.empty())
    table.cells[0][0] = join(names, " × ");
  if (has_library) table.cells[0].emplace_back("over the library's call");
  for (const TunedProblem& problem : result.problems) {
    const NamedValues row = name_values(result.parameter_names, problem.winner);
    const auto number = std::ranges::find(table.rows, row) - table.rows.begin() + 1;
    if (number > std::ssize(table.rows)) table.rows.push_back(row);
    table.cells.push_back({problem_name(problem.sizes, description),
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
