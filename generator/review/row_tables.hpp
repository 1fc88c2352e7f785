#pragma once

#include <string>
#include <vector>

#include "generator/fold/plan.hpp"

// The parts of a review and of a pull request that show rows, as Markdown. Each has a line for
// every row where there are few, and a short form where there are many, so that a full contribution
// fits on one screen. `all` are the results to compare with.
namespace hone {

inline constexpr std::size_t kMostReviewLines = 8;

// The winners of one device beside their baselines, and its rows by problem. With more than
// `most_problems`, those are only counted.
std::string winners_text(const RunList& runs, const std::vector<Run>& all,
                         std::size_t most_problems);

// The defaults that moved, are new or were kept.
std::string defaults_text(const UpdatePlan& plan, const std::vector<Run>& all);

}  // namespace hone
