#include "inputs/leading.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "tables/run_group.hpp"

namespace hone {
namespace {

using RowPlace = std::tuple<std::string, DeviceIdentity, std::string, Precision>;

RowPlace place_of(const Run& run) {
  return {run.kernel_set, run.device, run.family, run.precision};
}

}  // namespace

std::vector<LeadingRow> leading_rows(const std::vector<ResultFile>& files, Remarks& remarks) {
  std::map<RowPlace, std::vector<const Run*>> places;
  std::map<const Run*, const ResultFile*> file_of;
  for (const ResultFile& file : files) {
    places[place_of(file.run)].push_back(&file.run);
    file_of[&file.run] = &file;
  }
  std::vector<LeadingRow> rows;
  for (const auto& [place, runs] : places) {
    LeadingRow& row = rows.emplace_back();
    for (const RunGroup& group :
         leading_groups(group_runs(runs), file_of.at(runs[0])->description, remarks)) {
      row.values.merge(name_values(group.first().parameter_names, fastest(group.timings()).first));
      for (const Run* run : group.runs) row.files.push_back(file_of.at(run));
    }
  }
  return rows;
}

bool is_same_row(const Run& a, const Run& b) {
  return std::tie(a.family, a.precision, a.device, a.kernel_set) ==
         std::tie(b.family, b.precision, b.device, b.kernel_set);
}

bool can_replace(const ResultFile& a, const ResultFile& b) {
  const auto is_in_a = [&](const ProblemTimes& problem) {
    return std::ranges::count(a.run.problems, problem.sizes, &ProblemTimes::sizes) > 0;
  };
  return is_same_row(a.run, b.run) &&
         (have_same_problems(*a.result, *b.result) ||
          (!b.run.problems.empty() && std::ranges::all_of(b.run.problems, is_in_a)));
}

bool is_better_run(const Run& a, const Run& b) {
  return std::tuple(a.complete, -a.thoroughness.shortfall, a.finished) >
         std::tuple(b.complete, -b.thoroughness.shortfall, b.finished);
}

void keep_best_answers(std::vector<ResultFile>& files, Remarks& remarks) {
  std::ranges::stable_sort(files, [](const ResultFile& a, const ResultFile& b) {
    if (!is_same_row(a.run, b.run)) return place_of(a.run) < place_of(b.run);
    return is_better_run(a.run, b.run) ||
           (!is_better_run(b.run, a.run) && a.run.order > b.run.order);
  });
  std::vector<ResultFile> kept;
  for (ResultFile& file : files) {
    const auto better = std::find_if(kept.rbegin(), kept.rend(), [&](const ResultFile& other) {
      return !is_same_row(other.run, file.run) ||
             (file.result && other.result && can_replace(other, file));
    });
    if (better == kept.rend() || !is_same_row(better->run, file.run)) {
      kept.push_back(std::move(file));
    } else {
      remarks.note("{} is passed over for {}", file.run.origin, better->run.origin);
    }
  }
  files = std::move(kept);
}

}  // namespace hone
