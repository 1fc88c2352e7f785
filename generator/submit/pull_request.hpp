#pragma once

#include <string>
#include <vector>

#include "generator/plan.hpp"
#include "generator/result_files.hpp"

namespace hone {

struct PullRequest {
  std::string title;
  std::string summary;  // one sentence, for the commit
  std::string body;     // Markdown
};

PullRequest describe_submission(const std::vector<ResultFile>& files, const Plan& plan,

                                const std::vector<std::string>& warnings);

}  // namespace hone
