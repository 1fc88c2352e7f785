#include "generator/submit/submit.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/review/branch_changes.hpp"
#include "generator/review/privacy.hpp"
#include "generator/review/repository_check.hpp"
#include "generator/submit/branch.hpp"
#include "generator/submit/contribution.hpp"
#include "generator/submit/destination.hpp"
#include "generator/submit/pull_request.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> text_if_any(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  return read_text(file, kMaxResultBytes);
}

// The commit is made in a clean checkout. The user's own changes only once it exists.
class Submission {
 public:
  explicit Submission(const SubmitArguments& arguments)
      : arguments_(arguments),
        destination_(destination_for(arguments)),
        repository_(destination_->repository()) {}

  int run() {
    require_idle(repository_);
    std::vector<ResultFile> files = load_results();
    open_ = open_submission(repository_);
    const CleanCheckout clean(repository_, "HEAD");
    Contribution contribution = earlier_contribution(clean);
    contribution.add(std::move(files), names_, remarks_);
    UpdatePlan plan = update(clean.folder(), contribution);
    if (open_) {
      // One text for the whole branch, as if it had been submitted at once.
      const CleanCheckout base(repository_, open_->base);
      plan = plan_generation(inputs_of(contribution.all()), destination_->tree(base.folder()));
    }
    if (contribution.contributed().empty()) {
      // The user may have committed results without their headers.
      std::set<std::string> devices;
      for (const auto* rows : {&plan.rows, &plan.problem_rows}) {
        for (const RowChange& change : *rows) devices.insert(change.key.device.name);
      }
      contribution.adopt(devices);
    }
    if (contribution.contributed().empty() ||
        (before_.empty() && destination_->commits_results())) {
      print_remarks(remarks_);
      fmt::print("Nothing to submit: these results, or better ones, are committed already.\n");
    } else {
      submit(clean, contribution, plan);
    }
    offer_current_branch(repository_, arguments_);
    return 0;
  }

 private:
  std::vector<ResultFile> load_results() {
    std::vector<ResultFile> files = load_result_files(arguments_.results, remarks_);
    destination_->keep_own_results(files, remarks_);
    std::vector<std::string> faults;
    for (const ResultFile& file : files) {
      const auto why = file.result ? why_foreign(file) : std::nullopt;
      if (why) faults.push_back(fmt::format("{}: {}", file.run.origin, *why));
    }
    refuse_faults(faults);
    return files;
  }

  // Results that are not committed are kept beside the pull request's text, for the next time.
  fs::path kept_results(const std::string& branch) const {
    return pull_request_file(repository_, branch).replace_extension(".results");
  }

  Contribution earlier_contribution(const CleanCheckout& clean) const {
    if (!destination_->commits_results()) {
      return {open_ ? kept_results(open_->branch) : clean.folder() / "no results",
              [](const fs::path& /*file*/) { return true; }};
    }
    const std::set<std::string> names = changed_names(clean.git(), open_ ? open_->base : "HEAD");
    return {clean.folder() / kResultsFolder, [&](const fs::path& file) {
              return names.contains(file.lexically_relative(clean.folder()).generic_string());
            }};
  }

  // Writes the results and headers into the checkout at `root`.
  UpdatePlan update(const fs::path& root, const Contribution& contribution) {
    for (const auto& [name, text] : contribution.new_texts()) {
      if (!destination_->commits_results()) break;
      const fs::path file = kResultsFolder / name;
      before_[file.generic_string()] = text_if_any(root / file);
      replace_file(root / file, text);
    }
    UpdatePlan plan = plan_generation(inputs_of(contribution.all()), destination_->tree(root));
    apply(plan);
    for (const FileChange& change : plan.files) {
      std::optional<std::string> old = change.before;
      if (old) std::erase(*old, '\r');
      before_[change.path.lexically_relative(root).generic_string()] = old;
    }
    const std::string prefix = (root / "").string();
    for (std::string warning : plan.remarks.warnings) {
      for (std::size_t at = 0; (at = warning.find(prefix)) != std::string::npos;)
        warning.erase(at, prefix.size());
      remarks_.warnings.insert(warning);
    }
    return plan;
  }

  void submit(const CleanCheckout& clean, const Contribution& contribution,
              const UpdatePlan& plan) {
    const FileList files = contribution.contributed();
    const bool continues =
        open_ && (arguments_.branch.empty() || arguments_.branch == open_->branch);
    std::string branch = continues ? open_->branch : "";
    if (!continues && !before_.empty()) {
      branch = choose_branch(repository_, arguments_.branch, files[0]->run.device.name);
    }
    const std::optional<Attachment> attachment =
        destination_->attachment(files, clean.git(), remarks_);
    const PullRequest request = describe_submission(files, plan, public_warnings(contribution));
    const std::string commit = before_.empty() ? "" : commit_changes(clean.git(), request);

    std::vector<StagedFile> staged;
    if (attachment) staged.emplace_back(attachment->path, attachment->bytes);
    if (!branch.empty()) staged.emplace_back(pull_request_file(repository_, branch), request.body);
    if (!commit.empty()) {
      if (!open_) note_unpushed_commits();
      switch_to(branch, commit, clean.folder(), contribution.sources());
    }
    for (StagedFile& file : staged) file.commit();
    if (!branch.empty() && !destination_->commits_results()) keep_results(files, branch);

    print_remarks(remarks_);
    fmt::print("{}\n", request.body);
    if (attachment) fmt::print("{}\n", attachment->advice);
    if (commit.empty()) return fmt::print("No row changes, so there is nothing to commit.\n");
    fmt::print("Committed {} on the {}branch {}.\n", counted(before_.size(), "file"),
               continues ? "" : "new ", branch);
  }

  void keep_results(const FileList& files, const std::string& branch) const {
    std::map<fs::path, std::string> texts;
    for (const ResultFile* file : files) {
      const std::string text = file->document.text();
      texts[fs::path(fingerprint(text)) / file->document.json_name()] = text;
    }
    fs::remove_all(kept_results(branch));
    for (const auto& [name, text] : texts) replace_file(kept_results(branch) / name, text);
  }

  std::vector<std::string> public_warnings(const Contribution& contribution) const {
    std::vector<std::string> warnings =
        doubts_about(contribution.contributed(), contribution.all(), destination_->sources());
    for (const std::string& warning : remarks_.warnings) {
      // The doubts name slight and partial runs already.
      if (!warning.ends_with("and so is its row")) warnings.push_back(warning);
    }
    for (std::string& warning : warnings) warning = without_private_text(warning, names_);
    return warnings;
  }

  void note_unpushed_commits() {
    const std::string count =
        repository_.ask({"rev-list", "--count", "@{upstream}..HEAD"}).value_or("0");
    if (count != "0")
      remarks_.warn("the new branch also holds {} unpushed commit(s) of yours", count);
  }

  std::string commit_changes(const Git& git, const PullRequest& request) const {
    git.run({"reset", "--quiet"});
    // Forced, since the user's own ignore rules may cover *.json.
    std::vector<std::string> add = {"add", "--force", "--"};
    for (const auto& file : before_) add.push_back(file.first);
    git.run(add);
    git.run({"commit", "--quiet", "-m", request.title, "-m", request.summary});
    return git.ask({"rev-parse", "HEAD"}).value();
  }

  void switch_to(const std::string& branch, const std::string& commit, const fs::path& clean,
                 const std::set<fs::path>& inputs) {
    const std::vector<std::string> staged =
        repository_.list({"diff", "--cached", "--name-only", "-z"});
    std::vector<FileChange> changes;
    std::vector<std::string> to_reset;
    for (const auto& [name, before] : before_) {
      const fs::path file = repository_.folder() / name;
      const std::optional<std::string> now = text_if_any(file);
      const std::optional<std::string> after = text_if_any(clean / name);
      const bool is_input = inputs.contains(fs::weakly_canonical(file));
      if (now == before || is_input) {
        plan_file(changes, file, after);
      } else if (now != after) {
        remarks_.note("{} has changes of yours, which are kept but not committed", name);
      }
      if (is_input || std::ranges::count(staged, name) == 0) to_reset.push_back(name);
    }
    require_idle(repository_);
    move_to(repository_, branch, commit, to_reset);
    apply_changes(repository_.folder(), changes);
  }

  const SubmitArguments& arguments_;
  std::unique_ptr<Destination> destination_;
  Git repository_;
  std::optional<OpenSubmission> open_;
  std::vector<std::string> names_ = local_names();
  // The files to commit, by their name in the repository, as HEAD has them.
  std::map<std::string, std::optional<std::string>> before_;
  Remarks remarks_;
};

}  // namespace

int submit_command(const SubmitArguments& arguments) {
  return arguments.check ? check_repository() : Submission(arguments).run();
}

}  // namespace hone
