#include "generator/fold/plan.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "generator/fold/selection.hpp"

namespace hone {
namespace {

class Planner {
 public:
  Planner(const Inputs& inputs, const GenerateOptions& options)
      : options_(options), tree_(options.format->read(options)) {
    plan_.folder = options.folder;
    plan_.remarks = inputs.remarks;
    selection_ = select_runs(inputs.runs, tree_, options, plan_.remarks);
    plan_.kernel_set = selection_.kernel_set;
    plan_.results = selection_.count;
  }

  UpdatePlan plan() {
    check_options();
    skip_unreadable_families();
    for (const auto& entry : selection_.runs) start_family(entry.first);
    for (const auto& entry : tree_.families) start_family(entry.first);
    fold_tables();
    options_.format->plan_files(tree_, folds_, options_, plan_);
    plan_.coverage = find_coverage(selection_, tree_, options_.descriptions);
    return std::move(plan_);
  }

 private:
  void check_options() const {
    for (const auto& [family, values] : options_.added_parameters) {
      if (tree_.families.contains(family) || selection_.runs.contains(family)) continue;
      std::vector<std::string> known;
      known.reserve(tree_.families.size());
      for (const auto& entry : tree_.families) known.push_back(entry.first);
      throw UsageError("{}", unknown_name("family", family, known));
    }
  }

  void skip_unreadable_families() {
    for (const auto& [family, cause] : tree_.unreadable) {
      const bool has_results = selection_.runs.erase(family) > 0;
      if (has_results && selection_.runs.empty()) throw Error("{}", cause);
      if (has_results) plan_.skipped_families.push_back(family);
      plan_.remarks.warn("left {} as it is: {}", family, cause);
    }
  }

  // From a description that the user named, else from the newest result that brings its own, else
  // from the built-in description. That also leads a result that lacks some of its parameters.
  void set_requirements(Table& table, const Family* description) const {
    const Run* newest = nullptr;
    for (const auto& [device, runs] : runs_of(table.family, table.precision)) {
      for (const Run* run : runs) {
        if (!run->requirements) continue;
        if (newest == nullptr ||
            std::tie(run->finished, run->order) > std::tie(newest->finished, newest->order))
          newest = run;
      }
    }
    if (description != nullptr && description->kernel_sets.contains(table.kernel_set) &&
        (newest == nullptr || !description->file.empty() ||
         !std::ranges::includes(newest->parameter_names, description->parameter_names()))) {
      table.requirements = requirements_of(*description, table.kernel_set, table.precision);
    } else if (newest != nullptr) {
      table.requirements = *newest->requirements;
    }
  }

  void start_family(const std::string& family) {
    if (folds_.contains(family)) return;
    Columns::Known known;
    std::map<Precision, Header>& headers = tree_.families[family];
    for (const auto& entry : headers) known.tables.push_back(&entry.second.table);
    for (const auto& entry : tree_.conflicts[family]) known.tables.push_back(&entry.second);
    if (const auto runs = selection_.runs.find(family); runs != selection_.runs.end()) {
      for (const auto& [precision, devices] : runs->second) {
        for (const auto& [device, its_runs] : devices) {
          known.runs.insert(known.runs.end(), its_runs.begin(), its_runs.end());
        }
      }
    }
    if (options_.added_parameters.contains(family))
      known.stated = options_.added_parameters.at(family);
    const bool is_whole = options_.format->is_generated_whole();
    if (!is_whole && known.runs.empty() && known.stated.empty() &&
        selection_.removed_names.empty() && tree_.conflicts[family].empty())
      return;
    known.description = find_description(family, options_.descriptions);
    known.description_leads = known.description && (is_whole || headers.empty()) &&
                              known.description->kernel_sets.contains(selection_.kernel_set);

    FamilyFold& fold =
        folds_.emplace(family, FamilyFold{Columns(family, known), !known.runs.empty(), {}})
            .first->second;
    for (const Precision precision : kPrecisions) {
      Header header = headers.contains(precision)
                          ? headers.at(precision)
                          : options_.format->new_header(
                                tree_, {family, precision, selection_.kernel_set, {}, {}});
      set_requirements(header.table, fold.columns.description());
      const std::map<Precision, Table>& conflicts = tree_.conflicts.at(family);
      const Table* theirs = conflicts.contains(precision) ? &conflicts.at(precision) : nullptr;
      fold.tables.try_emplace(precision, std::move(header), theirs, fold.columns, options_);
    }
  }

  const RunsByDevice& runs_of(const std::string& family, Precision precision) const {
    static const RunsByDevice none;
    const auto runs = selection_.runs.find(family);
    const bool has_any = runs != selection_.runs.end() && runs->second.contains(precision);
    return has_any ? runs->second.at(precision) : none;
  }

  void fold_tables() {
    std::vector<std::pair<TableFold*, const RunsByDevice*>> work;
    for (auto& [family, fold] : folds_) {
      for (auto& [precision, table] : fold.tables)
        work.emplace_back(&table, &runs_of(family, precision));
    }
    for_each_index(work.size(), [&](std::size_t i) {
      TableFold& table = *work[i].first;
      update_defaults(table, update_device_rows(table, *work[i].second, selection_.removed_names));
    });
  }

  const GenerateOptions& options_;
  Tree tree_;
  Selection selection_;
  std::map<std::string, FamilyFold> folds_;
  UpdatePlan plan_;
};

}  // namespace

UpdatePlan plan_generation(const Inputs& inputs, const GenerateOptions& options) {
  return Planner(inputs, options).plan();
}

}  // namespace hone
