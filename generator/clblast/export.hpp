#pragma once

#include <map>
#include <string>
#include <vector>

#include "tables/answer.hpp"

// Results in the forms that CLBlast takes.
namespace hone {

// What to do when no result is for the kernels of this checkout, or without one for Hone's.
std::string advice_on_kernel_sets(const std::string& checkout);

// The rows that the results give CLBlast, less those for kernels that it lacks. Warns of those
// that are unsafe, or from slight or partial runs.
std::vector<Answer> rows_for_clblast(const std::vector<Run>& runs, Barred barred, Remarks& remarks);

// The texts of CLBlast's result files by relative path, in a folder for each device if there are
// several. An empty text stands for a stage without results.
std::map<std::string, std::string> clblast_files(const std::vector<Run>& runs, Barred barred,
                                                 Remarks& remarks);

// hone_overrides.h, a header for C and C++ that gives an installed CLBlast the devices' rows.
// Nothing if no result is for one of CLBlast's kernels.
std::map<std::string, std::string> overrides_files(const std::vector<Run>& runs, Barred barred,
                                                   Remarks& remarks);

// How many configurations of CLBlast's fixed lists the result has not tried, though the device can
// probably run them. For a threshold family, how many sizes.
std::size_t untried_in_fixed_lists(const Result& result, const Family& family);

}  // namespace hone
