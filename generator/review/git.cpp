#include "generator/review/git.hpp"

#include <random>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace hone {

namespace fs = std::filesystem;

Git Git::around(const fs::path& folder, const std::string& advice) {
  const auto top = Git(folder).ask({"rev-parse", "--show-toplevel"});
  if (!top) throw Error("{} is not in a git repository{}", fs::absolute(folder).string(), advice);
  Git git(*top);
  if (!git.ask({"rev-parse", "--verify", "HEAD"})) throw Error("{} has no commit yet", *top);
  return git;
}

std::vector<std::string> Git::command(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = {"git", "--literal-pathspecs", "-C", folder_.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

fs::path Git::own_file(const std::string& name) const {
  return folder_ / ask({"rev-parse", "--git-path", name}).value();
}

void Git::run(const std::vector<std::string>& arguments) const {
  const os::Finished finished = os::run(command(arguments));
  if (finished.status != 0) throw Error("git {} failed: {}", arguments[0], trim(finished.output));
}

std::optional<std::string> Git::ask(const std::vector<std::string>& arguments) const {
  os::Finished finished = os::run(command(arguments), os::Process::Errors::kDiscard);
  if (finished.status != 0) return std::nullopt;
  if (finished.output.ends_with('\n')) finished.output.pop_back();
  return finished.output;
}

std::vector<std::string> Git::list(const std::vector<std::string>& arguments) const {
  const auto output = ask(arguments);
  if (!output) throw Error("git {} failed in {}", arguments[0], folder_.string());
  std::vector<std::string> names = split(*output, '\0');
  std::erase(names, "");
  return names;
}

std::set<std::string> Git::changed_names(const std::string& commit,
                                         const std::vector<std::string>& new_in) const {
  std::vector<std::string> names =
      list({"diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"});
  for (const std::string& folder : new_in) {
    for (std::string& name : list({"ls-files", "--others", "--exclude-standard", "-z", folder}))
      names.push_back(std::move(name));
  }
  return {names.begin(), names.end()};
}

CleanCheckout::CleanCheckout(const Git& repository, const std::string& commit)
    : repository_(repository),
      git_(fs::absolute(os::temporary_folder()) /
           fmt::format("hone-submit-{:x}", std::random_device()())) {
  repository_.run({"worktree", "add", "--quiet", "--detach", folder().string(), commit});
}

CleanCheckout::~CleanCheckout() {
  try {
    repository_.run({"worktree", "remove", "--force", folder().string()});
  } catch (const Error& error) {
    fmt::print(stderr, "warning: {}\n", error.what());
  }
}

}  // namespace hone
