#include "generator/plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/clblast_writer.hpp"
#include "generator/hone_writer.hpp"
#include "generator/parallel.hpp"
#include "generator/selection.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

struct FamilyFold {
  Columns columns;
  std::map<Precision, TableFold> tables;
};

class Planner {
 public:
  Planner(const Inputs& inputs, const GenerateOptions& options)
      : options_(options), tree_(read_tree(options.folder, options.is_clblast)) {
    plan_.folder = options.folder;
    plan_.remarks = inputs.remarks;
    selection_ = select_runs(inputs.runs, tree_, options, plan_.remarks);
    plan_.kernel_set = selection_.kernel_set;
    plan_.results = selection_.count;
    rules_ = {options.compat, options.accept_partial, selection_.removed_names};
  }

  Plan plan() {
    check_options();
    for (const auto& entry : selection_.runs) start_family(entry.first);
    for (const auto& entry : tree_.families) start_family(entry.first);
    fold_tables();
    if (tree_.dialect == Dialect::kClblast) {
      for (auto& [family, fold] : folds_) plan_clblast_files(family, fold);
    } else {
      plan_hone_files();
    }
    plan_.coverage = find_coverage(selection_, tree_, options_.descriptions);
    return std::move(plan_);
  }

 private:
  void check_options() const {
    if (options_.name_space) {
      check_namespace(*options_.name_space);
      if (tree_.dialect == Dialect::kClblast) throw UsageError("CLBlast's namespace is fixed");
    }
    for (const auto& [family, values] : options_.added_parameters) {
      if (tree_.families.contains(family) || selection_.runs.contains(family)) continue;
      std::vector<std::string> known;
      known.reserve(tree_.families.size());
      for (const auto& entry : tree_.families) known.push_back(entry.first);
      throw UsageError("{}", unknown_name("family", family, known));
    }
  }

  void start_family(const std::string& family) {
    if (folds_.contains(family)) return;
    Columns::Known known;
    std::map<Precision, Header>& headers = tree_.families[family];
    for (const auto& entry : headers) known.tables.push_back(&entry.second.table);
    if (const auto runs = selection_.runs.find(family); runs != selection_.runs.end()) {
      for (const auto& [precision, devices] : runs->second) {
        for (const auto& [device, its_runs] : devices) {
          known.runs.insert(known.runs.end(), its_runs.begin(), its_runs.end());
        }
      }
    }
    if (options_.added_parameters.contains(family))
      known.stated = options_.added_parameters.at(family);
    const bool is_clblast = tree_.dialect == Dialect::kClblast;
    if (is_clblast && known.runs.empty() && known.stated.empty() && rules_.removed_names.empty())
      return;
    known.description = find_description(family, options_.descriptions);
    // A checkout's own headers know best which parameters its kernels have.
    known.description_leads = known.description && (!is_clblast || headers.empty()) &&
                              known.description->kernel_sets.contains(selection_.kernel_set);

    FamilyFold& fold = folds_.emplace(family, FamilyFold{Columns(family, known), {}}).first->second;
    for (const Precision precision : kPrecisions) {
      const auto header = headers.find(precision);
      fold.tables.try_emplace(
          precision, header != headers.end() ? header->second : new_header(family, precision),
          fold.columns, rules_);
    }
  }

  Header new_header(const std::string& family, Precision precision) const {
    if (tree_.dialect == Dialect::kHone) {
      Header header;
      header.table = {family, precision, selection_.kernel_set, {}, {}};
      return header;
    }
    Header header = new_clblast_header(family, precision);
    for (const auto& [name, headers] : tree_.families) {
      if (!headers.empty()) header.slots = headers.begin()->second.slots;
    }
    return header;
  }

  const TableFold::RunsByDevice& runs_of(const std::string& family, Precision precision) const {
    static const TableFold::RunsByDevice none;
    const auto runs = selection_.runs.find(family);
    const bool has_any = runs != selection_.runs.end() && runs->second.contains(precision);
    return has_any ? runs->second.at(precision) : none;
  }

  void fold_tables() {
    std::vector<std::pair<TableFold*, const TableFold::RunsByDevice*>> work;
    for (auto& [family, fold] : folds_) {
      for (auto& [precision, table] : fold.tables)
        work.emplace_back(&table, &runs_of(family, precision));
    }
    for_each_index(work.size(), [&](std::size_t i) { work[i].first->fold(*work[i].second); });
  }

  // Returns whether any row differs.
  bool record_changes(const TableFold& table) {
    TableChanges changes = table.changes();
    std::ranges::move(changes.rows, std::back_inserter(plan_.rows));
    std::ranges::move(changes.kept, std::back_inserter(plan_.kept));
    plan_.remarks.add(changes.remarks);
    return !changes.rows.empty();
  }

  // CLBlast links all five precisions, so one without devices borrows the default of single.
  static void lend_defaults(FamilyFold& fold) {
    const TableFold* lender = nullptr;
    for (const auto& [precision, table] : fold.tables) {
      if (table.has_devices() && table.has_global_default() &&
          (lender == nullptr || precision == Precision::kSingle)) {
        lender = &table;
      }
    }
    if (lender == nullptr) return;
    for (auto& [precision, table] : fold.tables) {
      if (!table.has_global_default() || (!table.has_devices() && lender->chose_global_default())) {
        table.borrow_global_default(*lender);
      }
    }
  }

  void plan_clblast_files(const std::string& family, FamilyFold& fold) {
    const bool has_results = selection_.runs.contains(family);
    if (has_results) lend_defaults(fold);
    const std::map<Precision, Header>& old = tree_.families.at(family);
    for (const auto& [precision, table] : fold.tables) {
      const Header header = table.surviving();
      const bool has_new_rows = record_changes(table);
      // A header that keeps its rows keeps its bytes, whatever was done to it by hand.
      if (!has_new_rows && (!old.contains(precision) || old.at(precision).table == header.table))
        continue;
      plan_file(plan_.files, header_path(tree_.folder, family, precision),
                clblast_header_text(header, table.added()));
    }
    if (has_results && plan_clblast_family_files(plan_.files, tree_.folder, family)) {
      plan_.remarks.note(
          "{} is new to this tree; CLBlast uses it once CMakeLists.txt and "
          "src/database/database.cpp "
          "list it",
          family);
    }
  }

  // In an order that leaves the tree compiling after each step.
  void plan_hone_files() {
    const std::string name_space = options_.name_space.value_or(
        tree_.name_space.empty() ? kDefaultNamespace : tree_.name_space);
    std::vector<Table> tables;
    std::vector<fs::path> emptied;
    for (const auto& [family, fold] : folds_) {
      for (const auto& [precision, table] : fold.tables) {
        const bool has_changed = record_changes(table);
        Table rows = table.surviving().table;
        std::ranges::copy(table.added(), std::back_inserter(rows.rows));
        if (table.has_devices() || (!has_changed && !rows.rows.empty())) {
          tables.push_back(std::move(rows));
        } else if (has_changed) {
          emptied.push_back(header_path(tree_.folder, family, precision));
        }
      }
    }
    const fs::path index = tree_.folder / "kernels" / "tables.hpp";
    if (tables.empty() && !fs::exists(index)) return;
    plan_lookup_copies();
    for (const Table& table : tables) {
      plan_file(plan_.files, header_path(tree_.folder, table.family, table.precision),
                hone_header_text(table, name_space));
    }
    plan_file(plan_.files, index, hone_index_text(tables, name_space));
    for (const fs::path& file : emptied) plan_file(plan_.files, file, std::nullopt);
  }

  void plan_lookup_copies() {
    for (const auto& [name, text] : lookup_copies()) {
      const fs::path file = tree_.folder / name;
      const std::string found = fs::exists(file) ? read_text(file, kMaxHeaderBytes) : text;
      if (found.starts_with(kCopyBanner)) {
        plan_file(plan_.files, file, text);
      } else if (found.find("namespace hone::database") == std::string::npos) {
        throw Error("{} is in the way of Hone's own {}; choose another folder", file.string(),
                    name);
      }
    }
  }

  const GenerateOptions& options_;
  Tree tree_;
  Selection selection_;
  FoldRules rules_;
  std::map<std::string, FamilyFold> folds_;
  Plan plan_;
};

}  // namespace

Plan plan_generation(const Inputs& inputs, const GenerateOptions& options) {
  return Planner(inputs, options).plan();
}

}  // namespace hone
