#include "generator/submit/branch.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

namespace fs = std::filesystem;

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
  const std::string branch = repository.ask({"symbolic-ref", "--short", "HEAD"}).value_or("");
  const fs::path body = pull_request_file(repository, branch);
  if (!fs::exists(body)) return;
  const std::string title =
      repository.ask({"log", "-1", "--no-show-signature", "--format=%s"}).value();
  fmt::print("To open the pull request:\n");
  if (!arguments.clblast.empty()) fmt::print("  cd {}\n", shell_word(repository.folder().string()));
  fmt::print("  git push -u {} {}\n  gh pr create --title {} --body-file {}\n",
             shell_word(arguments.remote), shell_word(branch), shell_word(title),
             shell_word(body.string()));
  if (!arguments.push) return;
  repository.run({"push", "--set-upstream", "--", arguments.remote, branch});
  fmt::print("Pushed {} to {}.\n", branch, arguments.remote);
}

}  // namespace hone
