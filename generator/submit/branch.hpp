#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "generator/review/git.hpp"
#include "generator/submit/submit.hpp"

namespace hone {

// Throws an Error during a merge, a rebase and the like, or while git has locked the index or HEAD.
void require_idle(const Git& repository);

// A branch that submit made, and the commit where it leaves all others.
struct OpenSubmission {
  std::string branch;
  std::string base;
};

// The current branch, if submit made it and it has not been merged.
std::optional<OpenSubmission> open_submission(const Git& repository);

// Makes `commit` the current branch, under the name `branch`, and gives the index its version of
// `names`. No file changes, so unlike git switch this works when the files are there already and
// overwrites no edit. If it throws an Error, HEAD has not moved.
void move_to(const Git& repository, const std::string& branch, const std::string& commit,
             const std::vector<std::string>& names);

// The name that was asked for, which must be free, or else a free one after the device.
std::string choose_branch(const Git& repository, const std::string& asked,
                          const std::string& device);

// Where the pull request's text is kept, out of git's sight.
std::filesystem::path pull_request_file(const Git& repository, const std::string& branch);

// If submit made the current branch, prints how to open its pull request, and pushes if asked.
void offer_current_branch(const Git& repository, const SubmitArguments& arguments);

}  // namespace hone
