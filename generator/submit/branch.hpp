#pragma once

#include <filesystem>
#include <string>

#include "generator/submit/git.hpp"
#include "generator/submit/submit.hpp"

namespace hone {

// The name that was asked for, which must be free, or else a free one after the device.
std::string choose_branch(const Git& repository, const std::string& asked,
                          const std::string& device);

// Where the pull request's text is kept, out of git's sight.
std::filesystem::path pull_request_file(const Git& repository, const std::string& branch);

// If submit made the current branch, prints how to open its pull request, and pushes if asked.
void offer_current_branch(const Git& repository, const SubmitArguments& arguments);

}  // namespace hone
