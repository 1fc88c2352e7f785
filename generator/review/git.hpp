#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace hone {

// Runs git in one folder.
class Git {
 public:
  explicit Git(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // At the top of the repository that holds `folder`. If there is none, it throws an Error
  // that ends in `advice`.
  static Git around(const std::filesystem::path& folder, const std::string& advice = "");

  const std::filesystem::path& folder() const { return folder_; }

  // A file that git keeps for this working tree, such as "index.lock".
  std::filesystem::path own_file(const std::string& name) const;

  // For a change. Throws an Error with git's own message.
  void run(const std::vector<std::string>& arguments) const;
  // For a question: the output without its line end, or nothing if git fails.
  std::optional<std::string> ask(const std::vector<std::string>& arguments) const;
  // For a question with -z.
  std::vector<std::string> list(const std::vector<std::string>& arguments) const;
  // The files that differ from the commit's, and the untracked ones below the folders `new_in`.
  std::set<std::string> changed_names(const std::string& commit,
                                      const std::vector<std::string>& new_in) const;

 private:
  std::vector<std::string> command(const std::vector<std::string>& arguments) const;

  std::filesystem::path folder_;
};

// A checkout of a commit in a temporary folder, where the user's uncommitted work plays no part.
class CleanCheckout {
 public:
  CleanCheckout(const Git& repository, const std::string& commit);
  CleanCheckout(const CleanCheckout&) = delete;
  CleanCheckout& operator=(const CleanCheckout&) = delete;
  ~CleanCheckout();

  const Git& git() const { return git_; }
  const std::filesystem::path& folder() const { return git_.folder(); }

 private:
  Git repository_;
  Git git_;
};

}  // namespace hone
