#include "runtime/tuned.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "tables/run_files.hpp"

namespace hone::runtime {
namespace {

// Not *.json, which hone-db would take for a result.
constexpr const char* kFindingsName = "findings";

// The best run at each problem counts in full, however short: it has met the table's own row.
void promote_best_runs(std::vector<Run>& runs) {
  std::vector<Run*> best;
  for (Run& run : runs) {
    const auto beats = [&](const Run& one) { return can_replace(one, run) && is_better(one, run); };
    if (std::ranges::none_of(runs, beats)) best.push_back(&run);
  }
  for (Run* run : best) {
    run->complete = true;
    run->thoroughness = {};
  }
}

}  // namespace

void Findings::add_from(const std::filesystem::path& results) {
  const std::filesystem::path file = results / kFindingsName;
  if (!std::filesystem::exists(file)) return;
  const JsonValue json = JsonValue::parse(read_text(file, kMaxResultBytes), file.string());
  for (const JsonValue& item : json["wrong"].items())
    wrong[item["sizes"].named_integers()].insert(item["values"].values());
  for (const JsonValue& item : json["stand_ins"].items())
    stand_ins[item["sizes"].named_integers()] = item["tuned_at"].named_integers();
}

void Findings::write_to(const std::filesystem::path& results) const {
  std::vector<Json> rows;
  std::vector<Json> pairs;
  for (const auto& [sizes, all] : wrong) {
    for (const Configuration& values : all)
      rows.push_back(Json::object({{"sizes", sizes}, {"values", values}}));
  }
  pairs.reserve(stand_ins.size());
  for (const auto& [sizes, tuned_at] : stand_ins)
    pairs.push_back(Json::object({{"sizes", sizes}, {"tuned_at", tuned_at}}));
  replace_file(results / kFindingsName,
               Json::object({{"wrong", rows}, {"stand_ins", pairs}}).pretty());
}

TunedTable::TunedTable(Table before, const Family& family, const database::Device& device,
                       const std::filesystem::path& folder,
                       const std::function<bool(const Run&)>& is_current,
                       std::set<std::string>& warnings)
    : table(std::move(before)) {
  // An older table may lack parameters, and a row is right only as a whole.
  const auto to_columns = [&](const NamedValues& row) { return family.configuration_from(row); };
  change_values(table, [&](const Configuration& values) {
    return to_columns(name_values(table.parameter_names, values));
  });
  table.parameter_names = family.parameter_names();
  table.requirements = requirements_of(family, table.kernel_set, table.precision);

  Inputs inputs = RunReader{{&family, 1}}.read({folder});
  Findings findings;
  for (const std::filesystem::path& results : std::filesystem::directory_iterator(folder)) {
    try {
      findings.add_from(results);
    } catch (const hone::Error& error) {
      inputs.faults.emplace_back(error.what());
    }
  }
  for (const std::string& fault : inputs.faults) warnings.insert("skipped " + fault);
  has_wrong = !findings.wrong.empty();
  std::erase_if(inputs.runs, [&](const Run& run) {
    return !is_current(run) || run.parameter_names != table.parameter_names;
  });
  promote_best_runs(inputs.runs);
  for (Run& run : inputs.runs) {
    for (const auto& [sizes, all] : findings.wrong) run.wrong[sizes].insert(all.begin(), all.end());
  }

  for (const Answer& answer : answers_of(inputs.runs, {}, inputs.remarks)) {
    const database::Row own = answer.to_row(table, nullptr, to_columns);
    rows.insert(own.values);
    rows.insert(own.shortlist.begin(), own.shortlist.end());
    const auto old = std::ranges::find(table.rows, RowKey{device}, &database::Row::key);
    database::Row& row = old != table.rows.end() ? *old : table.rows.emplace_back();
    row = answer.to_row(table, &row, to_columns);
    for (const auto& [sizes, problem] : answer.problems()) {
      rows.insert(row.problems[sizes] = problem.timings[0].first);
      problems.insert(sizes);
    }
    for (const auto& [sizes, tuned_at] : findings.stand_ins) {
      if (problems.contains(tuned_at) && problems.insert(sizes).second)
        row.problems[sizes] = row.problems[tuned_at];
    }
  }
}

bool TunedTable::has_problem_like(const NamedValues& sizes) const {
  constexpr std::int64_t kMostFactor = 4;
  return std::ranges::any_of(problems, [&](const NamedValues& tuned) {
    return std::ranges::all_of(tuned, [&](const auto& size) {
      const auto asked = sizes.find(size.first);
      // A flag or an offset may be 0.
      if (asked == sizes.end() || asked->second == 0 || size.second == 0) return true;
      return asked->second <= kMostFactor * size.second &&
             size.second <= kMostFactor * asked->second;
    });
  });
}

}  // namespace hone::runtime
