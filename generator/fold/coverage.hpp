#pragma once

#include <map>
#include <string>
#include <vector>

#include "family/precision.hpp"

namespace hone {

// What a device's results hold of one table.
enum class Covered { kComplete, kPartial, kOneStage, kRowOnly, kMissing };

// By precision and family. A family that does not exist in a precision is left out there.
using Coverage = std::map<Precision, std::map<std::string, Covered>>;

// One line per precision: how many families have results, and the reason for each gap.
std::vector<std::vector<std::string>> coverage_rows(const Coverage& coverage);

}  // namespace hone
