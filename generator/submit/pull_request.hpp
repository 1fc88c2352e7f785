#pragma once

#include <string>
#include <vector>

#include "generator/fold/plan.hpp"
#include "generator/review/doubts.hpp"

namespace hone {

struct PullRequest {
  std::string title;
  std::string summary;  // one sentence, for the commit
  std::string body;     // Markdown
};

PullRequest describe_submission(const FileList& files, const UpdatePlan& plan,
                                const std::vector<std::string>& warnings);

}  // namespace hone
