#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/run.hpp"

// What a maintainer should know of results that pass the check.
namespace hone {

// The winner's time over that of `other`, if they are times for the same problem.
std::optional<double> time_over(const Run& run, const Run& other);

// The result of the most similar other device whose time can be compared, or null.
const Run* most_similar(const Run& run, const std::vector<Run>& all);

// One sentence for each doubt about `runs`. `all` are the results to compare them with.
std::vector<std::string> doubts_about(const RunList& runs, const std::vector<Run>& all,
                                      const SourcesAtHand& sources = {});

}  // namespace hone
