#include "generator/submit/branch.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

namespace fs = std::filesystem;

namespace {

std::string current_branch(const Git& repository) {
  return repository.ask({"symbolic-ref", "--short", "HEAD"}).value_or("");
}

}  // namespace

void require_idle(const Git& repository) {
  constexpr std::pair<const char*, const char*> kOperations[] = {
      {"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
      {"MERGE_HEAD", "merge"},    {"CHERRY_PICK_HEAD", "cherry-pick"},
      {"REVERT_HEAD", "revert"},  {"sequencer", "cherry-pick"},
      {"BISECT_LOG", "bisect"}};
  for (const auto& [file, operation] : kOperations) {
    if (!fs::exists(repository.own_file(file))) continue;
    throw Error("a {} is in progress in {}; finish or abort it first", operation,
                repository.folder().string());
  }
  for (const char* name : {"index.lock", "HEAD.lock"}) {
    const fs::path lock = repository.own_file(name);
    if (!fs::exists(lock)) continue;
    throw Error("the repository is locked by {}; wait for the other git, or remove that file",
                lock.string());
  }
  if (!repository.list({"ls-files", "--unmerged", "-z"}).empty()) {
    throw Error("{} has merge conflicts; resolve them first", repository.folder().string());
  }
}

std::optional<OpenSubmission> open_submission(const Git& repository) {
  const std::string branch = current_branch(repository);
  if (branch.empty() || !fs::exists(pull_request_file(repository, branch))) return std::nullopt;
  // Newest first, so the first commit that another branch has too is where this one leaves it.
  const std::string listed =
      repository
          .ask({"rev-list", "--boundary", "HEAD", "--not", "--exclude=" + branch, "--branches",
                "--exclude=*/" + branch, "--remotes"})
          .value_or("");
  for (const std::string& line : split(listed, '\n')) {
    if (line.starts_with('-')) return OpenSubmission{branch, line.substr(1)};
  }
  return std::nullopt;
}

void move_to(const Git& repository, const std::string& branch, const std::string& commit,
             const std::vector<std::string>& names) {
  const auto reset_index = [&](const std::string& source) {
    std::vector<std::string> reset = {"reset", "--quiet", source, "--"};
    reset.insert(reset.end(), names.begin(), names.end());
    if (!names.empty()) repository.run(reset);
  };
  const std::string reference = "refs/heads/" + branch;
  const bool is_new = branch != current_branch(repository);
  // The index goes first, as it is what another program is most likely to hold.
  const std::string index = repository.ask({"write-tree"}).value_or("HEAD");
  reset_index(commit);
  try {
    repository.run(
        {"update-ref", "-m", "hone-db submit", reference, commit, is_new ? "" : commit + "^"});
    if (is_new) repository.run({"symbolic-ref", "-m", "hone-db submit", "HEAD", reference});
  } catch (const Error&) {
    if (is_new) repository.ask({"update-ref", "-d", reference, commit});
    reset_index(index);
    throw;
  }
}

std::string choose_branch(const Git& repository, const std::string& asked,
                          const std::string& device) {
  const auto exists = [&](const std::string& branch) {
    return repository.ask({"rev-parse", "--verify", "refs/heads/" + branch}).has_value();
  };
  if (!asked.empty()) {
    if (repository.ask({"check-ref-format", "--branch", asked}) != asked) {
      throw UsageError("--branch: git does not allow the name '{}'", printable(asked));
    }
    if (exists(asked)) throw Error("the branch {} exists already", asked);
    return asked;
  }
  const std::string stem = "results-" + file_name_for(device);
  std::string branch = stem;
  for (int number = 2; exists(branch); ++number) branch = fmt::format("{}-{}", stem, number);
  return branch;
}

fs::path pull_request_file(const Git& repository, const std::string& branch) {
  const fs::path git_folder = repository.ask({"rev-parse", "--absolute-git-dir"}).value();
  return git_folder / "hone" / (file_name_for(branch) + ".md");
}

void offer_current_branch(const Git& repository, const SubmitArguments& arguments) {
  const std::string branch = current_branch(repository);
  const fs::path body = pull_request_file(repository, branch);
  if (!fs::exists(body)) return;
  const std::string title =
      repository.ask({"log", "-1", "--no-show-signature", "--format=%s"}).value();
  fmt::print("To open the pull request:\n");
  if (Git(".").ask({"rev-parse", "--show-toplevel"}) != repository.folder().generic_string()) {
    fmt::print("  cd {}\n", shell_word(repository.folder().string()));
  }
  fmt::print("  git push -u {} {}\n  gh pr create --title {} --body-file {}\n",
             shell_word(arguments.remote), shell_word(branch), shell_word(title),
             shell_word(body.string()));
  if (!arguments.push) return;
  repository.run({"push", "--set-upstream", "--", arguments.remote, branch});
  fmt::print("Pushed {} to {}.\n", branch, arguments.remote);
}

}  // namespace hone
