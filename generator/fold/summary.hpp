#pragma once

#include <string>

#include "generator/fold/plan.hpp"

namespace hone {

// "1 file", "2 files"
std::string counted(std::size_t count, std::string_view noun);

// "NVIDIA H100 (SM9.0): A=2 B=8 (was A=1)", with the expected effect of a default.
std::string describe(const RowChange& change);

// Rows added and changed, defaults moved and kept, and the coverage of the devices that changed.
std::string summarise(const UpdatePlan& plan);

// Applies the plan, or only shows the difference, and prints the outcome. Returns the exit status.
int carry_out(const UpdatePlan& plan, bool only_checks);

}  // namespace hone
