#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "database/lookup_problem.hpp"
#include "family/family.hpp"

namespace hone {

using database::Requirements;

// What the lookup needs to know of a description: the constraints that read a size or a fact of the
// device, and the work-group size and local memory of a row. The family has that kernel set.
Requirements requirements_of(const Family& family, const std::string& kernel_set,
                             Precision precision);

Json to_json(const Requirements& requirements);
Requirements requirements_from(const JsonValue& json);

// From older results and headers, which have formulas such as "(== (% m MWG) 0)". Those hold a text
// as its hash, so the rows' values must have been read before.
Requirements upgraded_requirements(const Requirements::Lines& defaults,
                                   const std::vector<std::string>& constraints,
                                   const std::string& work_group, const std::string& local_memory);

}  // namespace hone
