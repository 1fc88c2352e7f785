#include "generator/submit/submit.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/privacy.hpp"
#include "generator/review/repository_check.hpp"
#include "generator/submit/branch.hpp"
#include "generator/submit/contribution.hpp"
#include "generator/submit/destination.hpp"
#include "generator/submit/pull_request.hpp"
#include "inputs/archive.hpp"
#include "inputs/inputs.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> text_if_any(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  return read_text(file, kMaxResultBytes);
}

// A clone's results/ also holds other people's devices, which are not the user's to send elsewhere.
void prefer_uncommitted(std::vector<Run>& runs) {
  const Git here(".");
  if (!fs::exists(".git") || !here.ask({"rev-parse", "--verify", "HEAD"})) return;
  const std::set<std::string> changed = here.changed_names("HEAD", {});
  const std::vector<std::string> tracked = here.list({"ls-files", "-z", kResultsFolder});
  const auto is_committed = [&](const Run& run) {
    const std::string name = run.path.generic_string();
    return !changed.contains(name) && std::ranges::count(tracked, name) > 0;
  };
  if (!std::ranges::all_of(runs, is_committed)) std::erase_if(runs, is_committed);
}

int pack_results(const SubmitArguments& arguments) {
  if (arguments.push || !arguments.branch.empty())
    throw UsageError("--zip without --clblast makes no branch");
  Remarks remarks;
  std::vector<Run> runs = load_runs(arguments.results, remarks);
  if (arguments.results.empty()) prefer_uncommitted(runs);
  Contribution contribution;
  contribution.add(std::move(runs), local_names(), remarks);
  for (const std::string& doubt : doubts_about(contribution.contributed(), contribution.all()))
    remarks.warn("{}", printable(doubt));
  replace_file(arguments.zip, zip_of(contribution.new_texts()));
  print_remarks(remarks);
  fmt::print(
      "Packed {}. Send {} to a maintainer, who takes it with hone-db submit or hone-db generate.\n",
      counted(contribution.all().size(), "result"), arguments.zip);
  return 0;
}

// The commit is made in a clean checkout. The user's own changes only once it exists.
class Submission {
 public:
  explicit Submission(const SubmitArguments& arguments)
      : arguments_(arguments), destination_(destination_for(arguments)) {}

  int run() {
    require_idle(repository_);
    std::vector<Run> runs = load_results();
    open_ = open_submission(repository_);
    const CleanCheckout clean(repository_, "HEAD");
    Contribution contribution = earlier_contribution(clean);
    contribution.add(std::move(runs), names_, remarks_);
    UpdatePlan plan = update(clean.folder(), contribution);
    if (open_) {
      // One text for the whole branch, as if it had been submitted at once.
      const CleanCheckout base(repository_, open_->base);
      plan = plan_for(base.folder(), contribution);
    }
    if (contribution.contributed().empty()) {
      // The user may have committed results without their headers.
      std::set<std::string> devices;
      for (const auto* rows : {&plan.rows, &plan.problem_rows}) {
        for (const RowChange& change : *rows) devices.insert(change.key.device.name);
      }
      contribution.adopt(devices);
    }
    if (contribution.contributed().empty() || (before_.empty() && destination_.commits_results())) {
      print_remarks(remarks_);
      fmt::print("Nothing to submit: these results, or better ones, are committed already.\n");
    } else {
      submit(clean, contribution, plan);
    }
    offer_current_branch(repository_, arguments_);
    return 0;
  }

 private:
  std::vector<Run> load_results() {
    std::vector<Run> runs = load_runs(arguments_.results, remarks_);
    const std::string& kernel_set = destination_.sources.kernel_set;
    point_out_other_kernels(runs, kernel_set, destination_.advice_on_kernel_sets, remarks_);
    std::erase_if(runs, [&](const Run& run) { return run.kernel_set != kernel_set; });
    if (arguments_.results.empty() && !destination_.commits_results()) prefer_uncommitted(runs);
    std::vector<std::string> faults;
    for (const Run& run : runs) {
      if (const auto why = why_foreign(run))
        faults.push_back(fmt::format("{}: {}", run.origin, *why));
    }
    refuse_faults(faults);
    return runs;
  }

  UpdatePlan plan_for(const fs::path& root, const Contribution& contribution) const {
    GenerateOptions options = destination_.tree(root);
    options.barred = arguments_.barred;
    return plan_generation({contribution.all()}, options);
  }

  // Results that are not committed are kept beside the pull request's text, for the next time.
  fs::path kept_results(const std::string& branch) const {
    return pull_request_file(repository_, branch).replace_extension(".results");
  }

  Contribution earlier_contribution(const CleanCheckout& clean) const {
    if (!destination_.commits_results())
      return Contribution(open_ ? kept_results(open_->branch) : "");
    const std::set<std::string> names = clean.git().changed_names(open_ ? open_->base : "HEAD", {});
    return Contribution(clean.folder() / kResultsFolder, [&](const fs::path& file) {
      return names.contains(file.lexically_relative(clean.folder()).generic_string());
    });
  }

  // Writes the results and headers into the checkout at `root`.
  UpdatePlan update(const fs::path& root, const Contribution& contribution) {
    for (const auto& [name, text] : contribution.new_texts()) {
      if (!destination_.commits_results()) break;
      const fs::path file = fs::path(kResultsFolder) / name;
      before_[file.generic_string()] = text_if_any(root / file);
      replace_file(root / file, text);
    }
    UpdatePlan plan = plan_for(root, contribution);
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
    const RunList runs = contribution.contributed();
    const bool continues =
        open_ && (arguments_.branch.empty() || arguments_.branch == open_->branch);
    std::string branch = continues ? open_->branch : "";
    if (!continues && !before_.empty()) {
      branch = choose_branch(repository_, arguments_.branch, runs[0]->device.name);
    }
    std::vector<StagedFile> staged;
    const std::string zip = stage_attachment(contribution, staged);
    const PullRequest request =
        describe_submission(runs, contribution.all(), plan,
                            *destination_.tree(clean.folder()).format, take_warnings(contribution));
    const std::string commit = before_.empty() ? "" : commit_changes(clean.git(), request);

    if (!branch.empty()) staged.emplace_back(pull_request_file(repository_, branch), request.body);
    if (!commit.empty()) {
      if (!open_) note_unpushed_commits();
      switch_to(branch, commit, clean.folder(), contribution.sources());
    }
    for (StagedFile& file : staged) file.commit();
    if (!branch.empty() && !destination_.commits_results()) keep_results(runs, branch);

    print_remarks(remarks_);
    fmt::print("{}\n", request.body);
    if (!zip.empty()) fmt::print("Attach {} to {}.\n", zip, destination_.attach_to);
    if (commit.empty()) return fmt::print("No row changes, so there is nothing to commit.\n");
    fmt::print("Committed {} on the {}branch {}.\n", counted(before_.size(), "file"),
               continues ? "" : "new ", branch);
  }

  // Returns its name, which is empty if there is none.
  std::string stage_attachment(const Contribution& contribution, std::vector<StagedFile>& staged) {
    if (destination_.commits_results()) return "";
    auto texts = destination_.attachment(contribution.all(), arguments_.barred, remarks_);
    std::erase_if(texts, [](const auto& file) { return file.second.empty(); });
    if (texts.empty()) return "";
    std::string name = arguments_.zip;
    if (name.empty())
      name = fmt::format("{}-{}.zip", destination_.sources.kernel_set,
                         file_name_for(contribution.all()[0].device.name));
    staged.emplace_back(name, zip_of(texts));
    return name;
  }

  void keep_results(const RunList& runs, const std::string& branch) const {
    fs::remove_all(kept_results(branch));
    for (const Run* run : runs)
      replace_file(kept_results(branch) / fingerprint(run->text) / run->file_name(), run->text);
  }

  // The pull request's text is printed, so they are not said a second time.
  std::vector<std::string> take_warnings(const Contribution& contribution) {
    std::vector<std::string> warnings =
        doubts_about(contribution.contributed(), contribution.all(), destination_.sources);
    for (const std::string& warning : std::exchange(remarks_.warnings, {})) {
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
  const Destination destination_;
  const Git& repository_ = destination_.repository;
  std::optional<OpenSubmission> open_;
  std::vector<std::string> names_ = local_names();
  // The files to commit, by their name in the repository, as HEAD has them.
  std::map<std::string, std::optional<std::string>> before_;
  Remarks remarks_;
};

}  // namespace

int submit_command(const SubmitArguments& arguments) {
  if (arguments.check) return check_repository();
  return arguments.clblast.empty() && !arguments.zip.empty() ? pack_results(arguments)
                                                             : Submission(arguments).run();
}

}  // namespace hone
