#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "family/kernel_source.hpp"
#include "inputs/result_files.hpp"

// What a maintainer should know of results that pass the check. The pull request and the review
// both say it.
namespace hone {

using FileList = std::vector<const ResultFile*>;

// The kernel sets whose sources are at hand, by name.
using SourceReaders = std::map<std::string, SourceReader>;
SourceReaders builtin_sources();

// Whether it was measured with other kernel sources than those at hand.
bool is_stale(const ResultFile& file, const SourceReaders& sources);

// The winner's time over that of `other`, if they are times for the same problem.
std::optional<double> time_over(const ResultFile& file, const ResultFile& other);

// The result of the most similar other device whose time can be compared, or null.
const ResultFile* most_similar(const ResultFile& file, const std::vector<ResultFile>& all);

// One sentence for each doubt about `files`. `all` are the results to compare them with.
std::vector<std::string> doubts_about(const FileList& files, const std::vector<ResultFile>& all,
                                      const SourceReaders& sources);

// Markdown with the rows by problem of those that have any. With more than `most_problems` in all,
// it only counts them.
std::string problem_rows_text(const FileList& files, std::size_t most_problems);

}  // namespace hone
