#include "generator/review/review.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/git.hpp"
#include "generator/review/markdown.hpp"
#include "generator/review/repository_check.hpp"
#include "generator/review/row_tables.hpp"
#include "inputs/inputs.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::string main_branch(const Git& repository) {
  for (const char* name : {"origin/HEAD", "origin/main", "origin/master", "main", "master"}) {
    if (repository.ask({"rev-parse", "--verify", name})) return name;
  }
  throw Error("there is no branch main to compare with; name a revision with --base");
}

class Review {
 public:
  Review(const Git& repository, const std::string& commit) {
    for (const std::string& name :
         repository.changed_names(commit, {kResultsFolder, kDatabaseFolder})) {
      noting_faults([&] { add_file(name, repository, commit); });
    }
    if (fs::exists(kResultsFolder)) noting_faults([&] { check_results(); });
    for (const Run& run : all_) {
      if (run.is_ours() && result_names_.contains(run.path.generic_string()))
        changed_.push_back(&run);
    }
    warnings_ = doubts_about(changed_, all_);
    warn_of_lost_results();
    if (const std::size_t count = other_names_.size(); count > 0) {
      other_names_.resize(std::min(count, kMostReviewLines));
      warnings_.push_back(fmt::format("{} besides results and headers changed: {}{}",
                                      counted(count, "file"), join(other_names_, ", "),
                                      count > kMostReviewLines ? ", ..." : ""));
    }
    for (Run& run : all_) {
      if (std::ranges::count(changed_, &run) > 0) take_committed_row_as_baseline(run);
    }
  }

  std::string text() const {
    if (result_names_.empty() && old_headers_.empty() && faults_.empty())
      return "No result or header changes.\n\n";
    std::string text =
        fmt::format("{} and {} changed.\n\n", counted(result_names_.size(), "result"),
                    counted(old_headers_.size(), "header"));
    if (!faults_.empty()) text += "## Must be fixed\n\n" + markdown_list(faults_, kMostReviewLines);
    if (!warnings_.empty()) text += "## Warnings\n\n" + markdown_list(warnings_);
    std::map<Device, RunList> devices;
    for (const Run* run : changed_) devices[run->device].push_back(run);
    for (const auto& [device, runs] : devices) {
      std::set<std::string> drivers;
      for (const Run* run : runs) drivers.insert(run->details.driver_version);
      const std::string facts = fmt::format("{} {}, driver {}.", device.vendor, device.type,
                                            join({drivers.begin(), drivers.end()}, " and "));
      text += fmt::format("## {}\n\n{}\n\n{}", markdown(describe(RowKey{device})), markdown(facts),
                          winners_text(runs, all_, 2 * kMostReviewLines));
    }
    return text + rows_without_new_results() + defaults_text(changes_, all_);
  }

 private:
  void noting_faults(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      faults_.emplace_back(error.what());
    }
  }

  void add_file(const std::string& name, const Git& repository, const std::string& commit) {
    const auto committed = [&] {
      return repository.ask({"cat-file", "blob", join({commit, name}, ":")});
    };
    const fs::path path(name);
    const fs::path kernels = fs::path(kDatabaseFolder) / "kernels";
    if (name.starts_with(std::string(kResultsFolder) + '/')) {
      result_names_.insert(name);
      if (auto old = committed()) full_reader().read({{path, std::move(old)}}, old_results_);
    } else if (path.parent_path().parent_path() == kernels && path.extension() == ".hpp" &&
               has_result_name(path)) {
      Header before;
      if (const auto old = committed()) before = parse_headers(as_text(*old, name), name).at(0);
      Table after = before.table;
      after.rows.clear();
      if (fs::exists(path))
        after = parse_headers(read_text(path, kMaxHeaderBytes), name).at(0).table;
      add_row_changes(before.table, after, changes_.rows, changes_.problem_rows);
      old_headers_[{after.family, after.precision}] = std::move(before);
    } else if (path != kernels / "tables.hpp") {
      other_names_.push_back(name);
    }
  }

  void check_results() {
    RepositoryState state = read_repository();
    all_ = std::move(state.results.runs);
    faults_.insert(faults_.end(), state.results.faults.begin(), state.results.faults.end());
    for (const FileChange& change : state.plan.files)
      faults_.push_back(change.path.generic_string() +
                        " is not what the results generate; run hone-db generate");
  }

  void warn_of_lost_results() {
    constexpr double kClearlySlower = 1.1;
    Statements lost;
    for (const Run& old : old_results_.runs) {
      const auto now =
          std::ranges::find_if(changed_, [&](const Run* run) { return can_replace(*run, old); });
      const std::string& device = old.device.name;
      if (now == changed_.end()) {
        lost.add(fmt::format("a result of {} is removed", device), old);
      } else if (is_better(old, **now)) {
        lost.add(fmt::format("a newer or more thorough result of {} is replaced", device), old);
      } else if (time_over(**now, old).value_or(1) > kClearlySlower) {
        lost.add(fmt::format("{} is over 10% slower than in its committed result", device), old);
      }
    }
    std::ranges::move(lost.lines(), std::back_inserter(warnings_));
  }

  // Usually that is the row which the tuner raced, and then its own figure stays.
  void take_committed_row_as_baseline(Result& result) const {
    const auto changed = old_headers_.find({result.family, result.precision});
    std::optional<Header> header;
    if (changed != old_headers_.end()) header = changed->second;
    if (!header && faults_.empty())
      header = read_header(kDatabaseFolder, result.family, result.precision);
    const auto row = header && header->table.kernel_set == result.kernel_set
                         ? header->find_row(result.device)
                         : std::nullopt;
    const Configuration values =
        row ? values_in(row->parameters, result.parameter_names) : Configuration();
    if (values.empty()) return;
    const bool was_raced = result.baseline && result.baseline->values == values;
    result.baseline = {
        values, name_of(row->level),
        was_raced ? result.baseline->speedup : time_ratio(values, result.winner, result)};
  }

  std::string rows_without_new_results() const {
    std::set<std::string> lines;
    for (const auto* kind : {&changes_.rows, &changes_.problem_rows}) {
      for (const RowChange& change : *kind) {
        const std::string table = fmt::format("{} {}", change.family, number_of(change.precision));
        const auto explains = [&](const Run* run) {
          return run->device == change.key.device && run->table_name() == table;
        };
        if (change.key.level != Level::kDevice || std::ranges::any_of(changed_, explains)) continue;
        lines.insert(fmt::format(
            "{}, {}: {}", table, describe(change.key),
            !change.sizes.empty() ? "other rows by problem"
            : change.after ? change_text(*change.after, change.before.value_or(NamedValues()))
                           : "removed"));
      }
    }
    return (lines.empty() ? "" : "## Rows without a new result\n\n") +
           markdown_list({lines.begin(), lines.end()}, kMostReviewLines);
  }

  std::set<std::string> result_names_;  // of the files added, changed or removed
  Inputs old_results_;                  // the commit's version of those
  std::map<std::pair<std::string, Precision>, Header> old_headers_;  // of those that changed
  std::vector<std::string> other_names_;
  UpdatePlan changes_;
  std::vector<std::string> faults_;
  std::vector<std::string> warnings_;
  std::vector<Run> all_;
  RunList changed_;
};

}  // namespace

int review_command(const std::string& base) {
  const Git repository = Git::around(fs::current_path());
  fs::current_path(repository.folder());
  const std::string name = base.empty() ? main_branch(repository) : base;
  const auto commit = repository.ask({"merge-base", "--end-of-options", name, "HEAD"});
  if (!commit) throw Error("'{}' is no revision that shares history with HEAD", printable(name));
  fmt::print("# Review against {} ({})\n\n{}", markdown(name), commit->substr(0, 7),
             Review(repository, *commit).text());
  return 0;
}

}  // namespace hone
