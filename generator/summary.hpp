#pragma once

#include <string>

#include "generator/plan.hpp"

namespace hone {

// "NVIDIA H100 (SM9.0): A=2 B=8 (was A=1)", with the expected effect of a default.
std::string describe(const RowChange& change);

// Rows added and changed, defaults moved and kept, and the coverage of the devices that changed.
std::string summarise(const Plan& plan);

}  // namespace hone
