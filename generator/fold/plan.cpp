#include "generator/fold/plan.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "generator/fold/table_fold.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

void check_added_parameters(const Tree& tree, const Selection& selection,
                            const GenerateOptions& options) {
  for (const auto& [family, values] : options.added_parameters) {
    if (tree.families.contains(family) || selection.runs.contains(family)) continue;
    std::vector<std::string> known;
    known.reserve(tree.families.size());
    for (const auto& entry : tree.families) known.push_back(entry.first);
    throw UsageError("{}", unknown_name("family", family, known));
  }
}

void skip_unreadable_families(const Tree& tree, Selection& selection, UpdatePlan& plan) {
  for (const auto& [family, cause] : tree.unreadable) {
    const bool has_results = selection.runs.erase(family) > 0;
    if (has_results && selection.runs.empty()) throw Error("{}", cause);
    if (has_results) plan.skipped_families.push_back(family);
    plan.remarks.warn("left {} as it is: {}", family, cause);
  }
}

// From a description that the user named, else from the newest result that brings its own, else
// from the built-in description. That also leads a result that lacks some of its parameters.
void set_requirements(Table& table, const RunList& runs, const Family* description) {
  const Run* newest = nullptr;
  for (const Run* run : runs) {
    if (run->precision != table.precision || !run->requirements) continue;
    if (newest == nullptr ||
        std::tie(run->finished, run->order) > std::tie(newest->finished, newest->order))
      newest = run;
  }
  if (description != nullptr && description->kernel_sets.contains(table.kernel_set) &&
      (newest == nullptr || !description->file.empty() ||
       !std::ranges::includes(newest->parameter_names, description->parameter_names()))) {
    table.requirements = requirements_of(*description, table.kernel_set, table.precision);
  } else if (newest != nullptr) {
    table.requirements = *newest->requirements;
  }
}

// Adds the family's tables to `folds`, unless nothing could change them.
void start_family(const std::string& family, Tree& tree, Selection& selection,
                  const GenerateOptions& options, FamilyFolds& folds) {
  if (folds.contains(family)) return;
  const std::map<Precision, Header>& headers = tree.families[family];
  const std::map<Precision, Table>& conflicts = tree.conflicts[family];
  std::map<Precision, RunsByDevice>& runs = selection.runs[family];
  Columns::Known known;
  for (const auto& entry : headers) known.tables.push_back(&entry.second.table);
  for (const auto& entry : conflicts) known.tables.push_back(&entry.second);
  for (const auto& [precision, devices] : runs) {
    for (const auto& [device, its_runs] : devices)
      known.runs.insert(known.runs.end(), its_runs.begin(), its_runs.end());
  }
  if (options.added_parameters.contains(family)) known.stated = options.added_parameters.at(family);
  const bool is_whole = options.format->is_generated_whole();
  if (!is_whole && runs.empty() && known.stated.empty() && selection.removed_names.empty() &&
      conflicts.empty())
    return;
  known.description = find_description(family, options.descriptions);
  known.description_leads = known.description && (is_whole || headers.empty()) &&
                            known.description->kernel_sets.contains(selection.kernel_set);

  FamilyFold& fold =
      folds.emplace(family, FamilyFold{Columns(family, known), !runs.empty(), {}}).first->second;
  for (const Precision precision : kPrecisions) {
    Header header =
        headers.contains(precision)
            ? headers.at(precision)
            : options.format->new_header(tree, {family, precision, selection.kernel_set, {}, {}});
    set_requirements(header.table, known.runs, fold.columns.description());
    const Table* theirs = conflicts.contains(precision) ? &conflicts.at(precision) : nullptr;
    fold.tables.try_emplace(precision, std::move(header), theirs, runs[precision], fold.columns,
                            options);
  }
}

}  // namespace

UpdatePlan plan_generation(const Inputs& inputs, const GenerateOptions& options) {
  Tree tree = options.format->read(options);
  UpdatePlan plan;
  plan.folder = options.folder;
  plan.remarks = inputs.remarks;
  Selection selection = select_runs(inputs.runs, tree, options, plan.remarks);
  plan.results = selection.count;
  check_added_parameters(tree, selection, options);
  skip_unreadable_families(tree, selection, plan);
  plan.coverage = find_coverage(selection, tree, options.descriptions);

  FamilyFolds folds;
  for (const auto& entry : selection.runs)
    start_family(entry.first, tree, selection, options, folds);
  for (const auto& entry : tree.families)
    start_family(entry.first, tree, selection, options, folds);
  std::vector<TableFold*> tables;
  for (auto& [family, fold] : folds) {
    for (auto& [precision, table] : fold.tables) tables.push_back(&table);
  }
  for_each_index(tables.size(), [&](std::size_t i) {
    update_defaults(*tables[i], update_device_rows(*tables[i], selection.removed_names));
  });
  options.format->plan_files(tree, folds, plan);
  return plan;
}

}  // namespace hone
