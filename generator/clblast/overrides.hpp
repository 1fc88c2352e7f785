#pragma once

#include <map>
#include <string>
#include <vector>

#include "inputs/result_files.hpp"

namespace hone {

// hone_overrides.h, a header for C and C++ that gives an installed CLBlast the device's winners.
// Nothing if no result is for one of CLBlast's kernels.
std::map<std::string, std::string> overrides_files(const std::vector<ResultFile>& files,
                                                   Remarks& remarks);

}  // namespace hone
