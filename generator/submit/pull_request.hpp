#pragma once

#include <string>
#include <vector>

#include "generator/fold/plan.hpp"

namespace hone {

struct PullRequest {
  std::string title;
  std::string summary;  // one sentence, for the commit
  std::string body;     // Markdown
};

PullRequest describe_submission(const RunList& runs, const std::vector<Run>& all,
                                const UpdatePlan& plan, const TreeFormat& format,
                                const std::vector<std::string>& warnings);

}  // namespace hone
