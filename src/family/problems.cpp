#include "family/problems.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

std::vector<WeightedProblem> with_repeats_added_up(const std::vector<WeightedProblem>& problems) {
  std::vector<WeightedProblem> distinct;
  std::map<std::pair<NamedValues, std::optional<Precision>>, std::size_t> places;
  for (const WeightedProblem& problem : problems) {
    const auto [place, is_new] =
        places.try_emplace({problem.sizes, problem.precision}, distinct.size());
    if (is_new) distinct.push_back({problem.sizes, 0, problem.precision});
    distinct[place->second].calls += problem.calls;
  }
  return distinct;
}

// Equal for transpose_a, "Transpose A" and transA.
std::string plain_name(const std::string& name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return plain.starts_with("transpose") ? "trans" + plain.substr(9) : plain;
}

// Which of the missing columns an unknown one may be meant as.
std::optional<std::string> meaning_of(const std::string& name,
                                      const std::vector<std::string>& missing) {
  const std::string plain = plain_name(name);
  for (const std::string& column : missing) {
    if (column.size() > 3 && plain.find(plain_name(column)) != std::string::npos) return column;
  }
  // Short names are all near each other.
  auto nearest = nearest_name(name, missing);
  return nearest && (name.size() > 4 || plain[0] == plain_name(*nearest)[0]) ? nearest
                                                                             : std::nullopt;
}

std::vector<std::string> known_columns(const Family& family) {
  std::vector<std::string> known = family.size_names();
  known.insert(known.end(), {"precision", "calls", kLayoutColumn});
  return known;
}

CsvReader problem_reader(std::string_view text, const std::string& origin, const Family& family) {
  const std::vector<std::string> known = known_columns(family);
  return {text, origin, kMaxProblemRows, [&](const std::string& name) {
            return std::ranges::count(known, plain_name(name), plain_name) > 0;
          }};
}

// The columns' names as the family spells them, and empty for those that are passed over.
std::vector<std::string> problem_columns(const CsvReader& csv, const Family& family) {
  const std::vector<std::string> known = known_columns(family);
  std::vector<std::string> columns;
  for (const std::string& name : csv.names()) {
    auto found = std::ranges::find(known, name);
    if (found == known.end()) found = std::ranges::find(known, plain_name(name), plain_name);
    if (found != known.end() && std::ranges::count(columns, *found) > 0) {
      csv.fail(fmt::format("two columns are named '{}'", *found));
    }
    columns.push_back(found != known.end() ? *found : "");
  }
  std::vector<std::string> missing = known;
  for (const std::string& column : columns) std::erase(missing, column);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (const auto meant =
            columns[i].empty() ? meaning_of(csv.names()[i], missing) : std::nullopt) {
      csv.fail(fmt::format("unknown column '{}'; did you mean '{}'?", shown_cell(csv.names()[i]),
                           *meant));
    }
  }
  if (std::ranges::all_of(columns, &std::string::empty))
    csv.fail("a line above the numbers must name sizes; " +
             unknown_name("column", csv.names()[0], known));
  return columns;
}

std::int64_t whole_cell(const CsvReader& csv, const std::string& column, const std::string& cell) {
  const std::string word = lower_case(cell);
  if (word == "true" || word == "false") return word == "true";
  // As BLAS writes no transposition, the transpose and the conjugate transpose.
  if (const std::size_t letter = std::string_view("ntc").find(word);
      word.size() == 1 && letter < 3 && plain_name(column).starts_with("trans")) {
    return static_cast<std::int64_t>(letter);
  }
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

// The one size of a cell, or for a range its ends and each quarter of the last size between them.
std::vector<std::int64_t> sizes_in_cell(const CsvReader& csv, const std::string& column,
                                        std::string cell) {
  if (const std::size_t dash = cell.find("\xe2\x80\x93"); dash != std::string::npos)
    cell.replace(dash, 3, "-");  // an en dash
  const std::vector<std::string> ends = split(cell, '-');
  if (ends.size() == 1 || csv.number(cell)) return {whole_cell(csv, column, cell)};
  const std::int64_t least = parse_integer(trim(ends[0])).value_or(0);
  std::int64_t size = parse_integer(trim(ends[1])).value_or(0);
  if (ends.size() > 2 || least < 1 || size < least) {
    csv.fail(fmt::format("{} is '{}'; expected a whole number, or a rising range such as 32-512",
                         column, shown_cell(cell)));
  }
  std::vector<std::int64_t> sizes;
  for (; size > least; size = (size - 1) / 4 + 1) sizes.push_back(size);
  sizes.push_back(least);
  return sizes;
}

// One for each combination of the sizes in the row's ranges.
std::vector<WeightedProblem> problems_from(const CsvReader& csv,
                                           const std::vector<std::string>& columns,
                                           const std::vector<std::string>& cells,
                                           const Family& family) {
  const std::vector<std::string> sizes = family.size_names();
  WeightedProblem problem;
  std::vector<NamedValues> combinations(1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (const std::string label = lower_case(cells[i]);
        label == "total" || label == "totals" || label == "grand total") {
      csv.fail("this is a row of totals and no problem; delete it");
    }
    if (cells[i].empty() || columns[i].empty()) continue;
    if (std::ranges::count(sizes, columns[i]) > 0) {
      for (NamedValues given : std::exchange(combinations, {})) {
        for (const std::int64_t size : sizes_in_cell(csv, columns[i], cells[i])) {
          given[columns[i]] = size;
          combinations.push_back(given);
        }
      }
      if (combinations.size() > kMaxProblemsOfRow)
        csv.fail(fmt::format("its ranges make over {} problems; narrow them", kMaxProblemsOfRow));
    } else if (columns[i] == kLayoutColumn) {
      if (const std::int64_t layout = whole_cell(csv, columns[i], cells[i]);
          layout != 0 && layout != 1)
        csv.fail(fmt::format("row_major is '{}'; expected 0 or 1", shown_cell(cells[i])));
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
  std::vector<WeightedProblem> problems;
  const double calls = problem.calls / static_cast<double>(combinations.size());
  try {
    for (const NamedValues& given : combinations)
      problems.push_back({family.sizes_with(given), calls, problem.precision});
  } catch (const Error& error) {
    csv.fail(error.what());
  }
  return problems;
}

}  // namespace

std::vector<WeightedProblem> parse_problems(std::string_view text, const std::string& origin,
                                            const Family& family, Remarks* remarks) {
  CsvReader csv = problem_reader(text, origin, family);
  const std::vector<std::string> columns = problem_columns(csv, family);
  for (std::size_t i = 0; i < columns.size() && remarks != nullptr; ++i) {
    if (!columns[i].empty()) continue;
    remarks->note("{}: column {}, '{}', is no size of {} and is passed over", origin, i + 1,
                  shown_cell(csv.names()[i]), family.name);
  }
  std::vector<WeightedProblem> problems;
  while (const auto cells = csv.next()) {
    for (const WeightedProblem& problem : problems_from(csv, columns, *cells, family)) {
      if (problem.calls > 0) problems.push_back(problem);
    }
    if (problems.size() > kMaxProblemRows)
      csv.fail(fmt::format("with its ranges, the list is over the limit of {} problems",
                           kMaxProblemRows));
  }
  if (problems.empty()) throw Error("{}: there are no problems below the names", origin);
  return with_repeats_added_up(problems);
}

std::vector<WeightedProblem> read_problems(const std::filesystem::path& file, const Family& family,
                                           Remarks* remarks) {
  return parse_problems(read_text(file, kMaxProblemsBytes), file.string(), family, remarks);
}

std::optional<std::int64_t> listed_layout(const std::filesystem::path& file, const Family& family) {
  const std::string text = read_text(file, kMaxProblemsBytes);
  CsvReader csv = problem_reader(text, file.string(), family);
  const std::vector<std::string> columns = problem_columns(csv, family);
  const auto place =
      static_cast<std::size_t>(std::ranges::find(columns, kLayoutColumn) - columns.begin());
  std::set<std::int64_t> layouts;
  while (const auto cells = csv.next()) {
    if (place == columns.size() || (*cells)[place].empty()) return std::nullopt;
    layouts.insert(whole_cell(csv, kLayoutColumn, (*cells)[place]));
  }
  return layouts.size() == 1 ? std::optional(*layouts.begin()) : std::nullopt;
}

std::string merged_problems(std::string_view text, std::string_view more, const std::string& origin,
                            const Family& family) {
  CsvReader old = problem_reader(text, origin, family);
  CsvReader added = problem_reader(more, origin, family);
  std::vector<std::string> columns = problem_columns(old, family);
  std::vector<std::vector<std::string>> rows = {old.names()};
  // Adds the column if it is missing.
  const auto place_of = [&](const std::string& name) {
    if (std::ranges::count(columns, name) == 0) rows[0].push_back(columns.emplace_back(name));
    return static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
  };
  for (const std::string& name : added.names()) place_of(name);
  const std::size_t calls = place_of("calls");

  std::map<std::pair<NamedValues, std::optional<Precision>>, std::size_t> places;
  const auto add = [&](const CsvReader& csv, const std::vector<std::string>& row) {
    const std::vector<WeightedProblem> problems = problems_from(csv, columns, row, family);
    if (problems.size() > 1) return rows.push_back(row);
    const WeightedProblem& problem = problems[0];
    const NamedValues sizes =
        family.all_sizes({problem.precision.value_or(Precision::kSingle), problem.sizes, {}});
    const auto [place, is_new] = places.try_emplace({sizes, problem.precision}, rows.size());
    if (is_new || &csv == &old) return rows.push_back(row);
    std::string& sum = rows[place->second][calls];
    sum = fmt::format("{}", old.number(sum).value_or(1) + problem.calls);
    // A problem that is met in both layouts states neither.
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::string& cell = rows[place->second][i];
      if (columns[i] == kLayoutColumn && cell != row[i]) cell.clear();
    }
  };
  while (auto row = old.next()) {
    row->resize(columns.size());
    add(old, *row);
  }
  while (const auto cells = added.next()) {
    std::vector<std::string> row(columns.size());
    for (std::size_t i = 0; i < cells->size(); ++i) row[place_of(added.names()[i])] = (*cells)[i];
    add(added, row);
  }
  std::string merged(old.title());
  for (const std::vector<std::string>& row : rows) merged += old.line_of(row);
  return merged;
}

std::vector<WeightedProblem> problems_in(const std::vector<WeightedProblem>& problems,
                                         Precision precision) {
  std::vector<WeightedProblem> chosen;
  for (const WeightedProblem& problem : problems) {
    if (problem.precision.value_or(precision) == precision)
      chosen.push_back({problem.sizes, problem.calls, precision});
  }
  return with_repeats_added_up(chosen);
}

}  // namespace hone
