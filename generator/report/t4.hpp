#pragma once

#include <map>
#include <string>
#include <vector>

#include "tables/run_files.hpp"

namespace hone {

// The results in T4, the format that Kernel Tuner and KTT share, by relative path. There is a file
// for each family, precision and problem, in a folder for each device if there are several.
std::map<std::string, std::string> t4_files(std::vector<Run> runs, Remarks& remarks);

}  // namespace hone
