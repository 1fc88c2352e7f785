#pragma once

#include <vector>

#include "family/family.hpp"

namespace hone {

// Of all the configurations of a stage that a device allows, the one in `fraction` that CLBlast's
// tuner measures, in its order. Like CLBlast's, the choice depends on the C++ standard library.
std::vector<Configuration> sample_stage(const Family& family, const Stage& stage,
                                        std::vector<Configuration> members, double fraction);

}  // namespace hone
