#pragma once

#include <string>
#include <vector>

#include "generator/review/branch_changes.hpp"
#include "generator/review/doubts.hpp"

// The parts of a review that show rows, as Markdown. Each has a line for every row where there are
// few, and a short form where there are many, so that a full contribution fits on one screen.
namespace hone {

inline constexpr std::size_t kMostReviewLines = 8;

// A new result, and what the lookup gave its device before the branch.
struct ReviewedResult {
  const ResultFile* file = nullptr;
  std::optional<FoundRow> old_row;
};

// For the results of one device. `all` are those to compare them with.
std::string device_rows_text(const std::vector<ReviewedResult>& results,
                             const std::vector<ResultFile>& all);

// The defaults that differ, and the device rows that differ although none of `changed` is theirs.
std::string other_rows_text(const BranchChanges& changes, const FileList& changed,
                            const std::vector<ResultFile>& all);

}  // namespace hone
