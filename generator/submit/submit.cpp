#include "generator/submit/submit.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/inputs/inputs.hpp"
#include "generator/submit/branch.hpp"
#include "generator/submit/privacy.hpp"
#include "generator/submit/pull_request.hpp"
#include "generator/submit/review.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> text_if_any(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  return read_text(file, kMaxResultBytes);
}

// A clone's results/ also holds other people's devices, which are not the user's to send elsewhere.
void prefer_uncommitted(std::vector<ResultFile>& files) {
  const Git here(".");
  if (!here.ask({"rev-parse", "--verify", "HEAD"})) return;
  std::set<fs::path> committed;
  for (const std::string& name : here.list({"ls-files", "-z", "results"})) committed.emplace(name);
  for (const std::string& name :
       here.list({"diff", "--name-only", "--relative", "-z", "HEAD", "--", "results"})) {
    committed.erase(name);
  }
  const auto is_committed = [&](const ResultFile& file) { return committed.contains(file.path); };
  if (!std::ranges::all_of(files, is_committed)) std::erase_if(files, is_committed);
}

// For results that the user has committed without their headers.
std::vector<ResultFile> behind_changed_rows(std::vector<ResultFile> files, const UpdatePlan& plan) {
  std::set<std::string> names;
  for (const RowChange& change : plan.rows) names.insert(change.key.device.name);
  std::erase_if(files,
                [&](const ResultFile& file) { return !names.contains(file.run.device.name); });
  return files;
}

Git repository_for(const SubmitArguments& arguments) {
  if (arguments.clblast.empty()) return Git::around(fs::current_path());
  clblast_database_folder(arguments.clblast);
  Git git = Git::around(arguments.clblast);
  if (!fs::equivalent(git.folder(), arguments.clblast)) {
    throw Error("{} is not a clone of its own, but part of {}", arguments.clblast,
                git.folder().string());
  }
  return git;
}

// The commit is made in a clean checkout. The user's own changes only once it exists.
class Submission {
 public:
  explicit Submission(const SubmitArguments& arguments)
      : arguments_(arguments),
        is_clblast_(!arguments.clblast.empty()),
        repository_(repository_for(arguments)) {}

  int run() {
    choose_results();
    const CleanCheckout clean(repository_);
    std::vector<ResultFile> committed;
    if (!is_clblast_) committed = copy_results(clean.folder());
    const Review review = review_results(files_, arguments_.clblast);
    refuse_faults(review.faults);
    const UpdatePlan plan = regenerate(clean.folder());
    if (files_.empty() && !before_.empty())
      files_ = behind_changed_rows(std::move(committed), plan);
    if (files_.empty()) {
      print_remarks(remarks_);
      fmt::print("Nothing to submit: these results are committed already.\n");
    } else {
      submit(clean, plan, review.stale);
    }
    offer_current_branch(repository_, arguments_);
    return 0;
  }

 private:
  void submit(const CleanCheckout& clean, const UpdatePlan& plan,
              const std::vector<std::string>& stale) {
    std::map<std::string, std::string> exported;
    if (is_clblast_) exported = clblast_files(files_, remarks_);
    if (!stale.empty()) {
      remarks_.warn("measured with other kernel sources than today's: {}", join(stale, ", "));
    }
    const PullRequest request = describe_submission(files_, plan, public_warnings());
    const std::string branch =
        before_.empty() ? ""
                        : choose_branch(repository_, arguments_.branch, files_[0].run.device.name);
    const std::string commit = branch.empty() ? "" : commit_changes(clean.git(), request);
    const std::string zip = is_clblast_ ? write_zip(clean.git(), exported) : "";
    if (!branch.empty()) {
      note_unpushed_commits();
      replace_file(pull_request_file(repository_, branch), request.body);
      switch_to(branch, commit, clean.folder());
    }
    print_remarks(remarks_);
    fmt::print("{}\n", request.body);
    if (is_clblast_) fmt::print("Attach {} to CLBlast's issue for tuning results.\n", zip);
    if (branch.empty()) return fmt::print("No row changes, so there is nothing to commit.\n");
    fmt::print("Committed {} file{} on the new branch {}.\n", before_.size(),
               before_.size() == 1 ? "" : "s", branch);
  }

  void choose_results() {
    files_ = load_result_files(arguments_.results, remarks_);
    const std::size_t others = std::erase_if(files_, [&](const ResultFile& file) {
      return (file.run.kernel_set == kClblastSet) != is_clblast_;
    });
    const char* advice = is_clblast_ ? "are not for CLBlast's kernels; tune with --clblast first"
                                     : "are for CLBlast's kernels; submit them with --clblast";
    if (files_.empty()) throw Error("the results {}", advice);
    if (others > 0 && !is_clblast_)
      remarks_.note("skipped {} of the results, which {}", others, advice);
    if (is_clblast_ && arguments_.results.empty()) prefer_uncommitted(files_);
    keep_leading_results(files_, remarks_);
    for (ResultFile& file : files_) {
      if (file.result) remove_private_text(*file.result, names_);
    }
  }

  // Keeps the results that are new to the repository, and returns the others.
  std::vector<ResultFile> copy_results(const fs::path& root) {
    std::vector<ResultFile> others;
    for (ResultFile& file : std::exchange(files_, {})) {
      (copy_if_new(file, root) ? files_ : others).push_back(std::move(file));
    }
    return others;
  }

  bool copy_if_new(const ResultFile& file, const fs::path& root) {
    const fs::path name = "results" / result_path(*file.result);
    const std::optional<std::string> old = text_if_any(root / name);
    const std::string text = to_text(*file.result);
    if (old == text) return false;
    if (old) {
      const JsonValue json = JsonValue::parse(*old, name.generic_string());
      if (old == text_if_any(file.path) && !find_private_text(json, {})) return false;
      const Result committed = result_from(json);
      if (std::tie(committed.complete, committed.finished) >
          std::tie(file.run.complete, file.run.finished)) {
        remarks_.note("skipped {}: the committed result is newer or more complete",
                      file.run.origin);
        return false;
      }
    }
    if (const auto place = find_private_text(JsonValue::parse(text, file.run.origin), names_)) {
      throw Error("{}: it seems to name a local path, user or host", printable(*place));
    }
    replace_file(root / name, text);
    before_[name.generic_string()] = old;
    return true;
  }

  UpdatePlan regenerate(const fs::path& root) {
    const GenerateOptions options =
        is_clblast_ ? checkout_options(root) : tree_options(root / "src" / "database");
    Inputs inputs;
    if (is_clblast_) {
      for (const ResultFile& file : files_) inputs.runs.push_back(file.run);
    } else {
      inputs = load_inputs({root / "results"});
    }
    UpdatePlan plan = plan_generation(inputs, options);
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

  std::vector<std::string> public_warnings() const {
    std::vector<std::string> warnings;
    warnings.reserve(remarks_.warnings.size());
    for (const std::string& warning : remarks_.warnings)
      warnings.push_back(without_private_text(warning, names_));
    return warnings;
  }

  void note_unpushed_commits() {
    const std::string count =
        repository_.ask({"rev-list", "--count", "@{upstream}..HEAD"}).value_or("0");
    if (count != "0")
      remarks_.warn("the new branch also holds {} unpushed commit(s) of yours", count);
  }

  std::string commit_changes(const Git& git, const PullRequest& request) const {
    // Forced, since the user's own ignore rules may cover *.json.
    std::vector<std::string> add = {"add", "--force", "--"};
    for (const auto& file : before_) add.push_back(file.first);
    git.run(add);
    git.run({"commit", "--quiet", "-m", request.title, "-m", request.summary});
    return git.ask({"rev-parse", "HEAD"}).value();
  }

  // git makes the archive, from a tree that no commit holds.
  std::string write_zip(const Git& git, const std::map<std::string, std::string>& exported) {
    const std::string folder = "hone-export";
    for (const auto& [name, text] : exported) {
      if (!text.empty()) replace_file(git.folder() / folder / name, text);
    }
    git.run({"add", "--force", folder});
    const std::string tree = git.ask({"write-tree", "--prefix=" + folder + "/"}).value();
    const fs::path made = git.folder() / "hone-export.zip";
    git.run({"archive", "--format=zip", "--output=" + made.string(), tree});
    std::string zip = !arguments_.zip.empty()
                          ? arguments_.zip
                          : fmt::format("clblast-{}.zip", file_name_for(files_[0].run.device.name));
    replace_file(zip, read_file(made, kMaxDatabaseBytes));
    return zip;
  }

  // Unlike git switch, this works when the files are there already, and overwrites no edit.
  void switch_to(const std::string& branch, const std::string& commit, const fs::path& clean) {
    const std::vector<std::string> staged =
        repository_.list({"diff", "--cached", "--name-only", "-z"});
    std::set<fs::path> inputs;
    for (const ResultFile& file : files_) inputs.insert(fs::weakly_canonical(file.path));
    std::vector<FileChange> changes;
    std::vector<std::string> reset = {"reset", "--quiet", commit, "--"};
    const std::size_t words = reset.size();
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
      if (is_input || std::ranges::count(staged, name) == 0) reset.push_back(name);
    }
    repository_.run({"branch", branch, commit});
    repository_.run({"symbolic-ref", "-m", "hone-db submit", "HEAD", "refs/heads/" + branch});
    if (reset.size() > words) repository_.run(reset);
    apply_changes(repository_.folder(), changes);
  }

  const SubmitArguments& arguments_;
  bool is_clblast_;
  Git repository_;
  std::vector<std::string> names_ = local_names();
  std::vector<ResultFile> files_;
  // The files to commit, by their name in the repository, as HEAD has them.
  std::map<std::string, std::optional<std::string>> before_;
  Remarks remarks_;
};

}  // namespace

int submit_command(const SubmitArguments& arguments) {
  return arguments.check ? check_submitted_results() : Submission(arguments).run();
}

}  // namespace hone
