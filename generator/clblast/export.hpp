#pragma once

#include <map>
#include <string>
#include <vector>

#include "inputs/leading.hpp"

namespace hone {

// The rows that the results give, less those of Hone's results for kernels that CLBlast lacks.
// Warns of those from slight or partial runs.
std::vector<LeadingRow> rows_for_clblast(const std::vector<ResultFile>& files, Remarks& remarks);

// The texts of CLBlast's result files by relative path, in a folder for each device if there are
// several. An empty text stands for a stage without results.
std::map<std::string, std::string> clblast_files(const std::vector<ResultFile>& files,
                                                 Remarks& remarks);

}  // namespace hone
