#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "family/family.hpp"

namespace hone {

// What a device's results hold of one table.
enum class Covered { kComplete, kPartial, kOneStage, kRowOnly, kMissing };

// By precision and family. A family that does not exist in a precision is left out there.
using Coverage = std::map<Precision, std::map<std::string, Covered>>;

struct Selection;
struct Tree;

// Of each device that has results, against all the tables that a full contribution would have.
std::map<Device, Coverage> find_coverage(const Selection& selection, const Tree& tree,
                                         const std::vector<Family>& descriptions);

// One line per precision: how many families have results, and the reason for each gap.
std::vector<std::vector<std::string>> coverage_rows(const Coverage& coverage);

}  // namespace hone
