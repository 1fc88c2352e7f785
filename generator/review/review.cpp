#include "generator/review/review.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/review/branch_changes.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/markdown.hpp"
#include "generator/review/repository_check.hpp"
#include "generator/review/row_tables.hpp"
#include "inputs/leading.hpp"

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
  Review(const Git& repository, const std::string& commit)
      : changes_(changes_since(repository, commit)), faults_(changes_.faults) {
    try {
      if (fs::exists(kResultsFolder)) check_results();
    } catch (const Error& error) {
      faults_.emplace_back(error.what());
    }
    for (const ResultFile& file : all_) {
      if (file.result && changes_.result_names.contains(file.document.path.generic_string())) {
        changed_.push_back(&file);
      }
    }
    warnings_ = doubts_about(changed_, all_, builtin_sources());
    warn_of_lost_results();
    if (!changes_.other_names.empty()) {
      std::vector<std::string> names = changes_.other_names;
      names.resize(std::min(names.size(), kMostReviewLines));
      warnings_.push_back(fmt::format("{} besides results and headers changed: {}{}",
                                      counted(changes_.other_names.size(), "file"),
                                      join(names, ", "),
                                      names.size() < changes_.other_names.size() ? ", ..." : ""));
    }
  }

  std::string text() const {
    if (changes_.result_names.empty() && changes_.headers.empty() && faults_.empty()) {
      return "No result or header changes.\n\n";
    }
    std::string text =
        fmt::format("{} and {} changed.\n\n", counted(changes_.result_names.size(), "result"),
                    counted(changes_.headers.size(), "header"));
    if (!faults_.empty()) text += "## Must be fixed\n\n" + markdown_list(faults_, kMostReviewLines);
    if (!warnings_.empty()) text += "## Warnings\n\n" + markdown_list(warnings_);
    std::map<DeviceIdentity, std::vector<ReviewedResult>> devices;
    for (const ResultFile* file : changed_)
      devices[file->run.device].push_back({file, old_row(file->run)});
    for (const auto& device : devices) text += device_rows_text(device.second, all_);
    return text + other_rows_text(changes_, changed_, all_);
  }

 private:
  void check_results() {
    Remarks remarks;
    ResultFiles read = check_results_folder(remarks);
    all_ = std::move(read.files);
    faults_.insert(faults_.end(), read.faults.begin(), read.faults.end());
    if (!faults_.empty()) return;
    GenerateOptions options;
    options.folder = kDatabaseFolder;
    const UpdatePlan plan = plan_generation(inputs_of(all_), options);
    if (plan.files.empty()) faults_ = rows_without_results(all_);
    for (const FileChange& change : plan.files) {
      faults_.push_back(change.path.generic_string() +
                        " is not what the results generate; run hone-db generate");
    }
  }

  void warn_of_lost_results() {
    constexpr double kClearlySlower = 1.1;
    Statements lost;
    for (const ResultFile& old : changes_.old_results) {
      const auto now = std::ranges::find_if(
          changed_, [&](const ResultFile* file) { return old.result && can_replace(*file, old); });
      const std::string& device = old.run.device.name;
      if (now == changed_.end()) {
        lost.add(fmt::format("a result of {} is removed", device), old.run);
      } else if (is_better_run(old.run, (*now)->run)) {
        lost.add(fmt::format("a newer or more thorough result of {} is replaced", device), old.run);
      } else if (time_over(**now, old).value_or(1) > kClearlySlower) {
        lost.add(fmt::format("{} is over 10% slower than in its committed result", device),
                 old.run);
      }
    }
    std::ranges::move(lost.lines(), std::back_inserter(warnings_));
  }

  // What the lookup gave the device before the branch.
  std::optional<FoundRow> old_row(const Run& run) const {
    const auto change = changes_.headers.find({run.family, run.precision});
    std::optional<Header> header;
    if (change != changes_.headers.end()) {
      header = change->second.before;
    } else if (faults_.empty()) {
      header = read_header(kDatabaseFolder, run.family, run.precision);
    }
    if (!header || header->table.kernel_set != run.kernel_set) return std::nullopt;
    return header->find_row(run.device);
  }

  BranchChanges changes_;
  std::vector<std::string> faults_;
  std::vector<std::string> warnings_;
  std::vector<ResultFile> all_;
  FileList changed_;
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
