#pragma once

#include <string>

#include "generator/fold/plan.hpp"

namespace hone {

// "A=2 B=8 (was A=1)". A row of more than `most_values` shows only those that differ.
std::string change_text(const NamedValues& after, NamedValues before,
                        std::size_t most_values = SIZE_MAX);

// Rows added and changed, defaults moved and kept, and the coverage of the devices that changed.
std::string summarise(const UpdatePlan& plan);

// Applies the plan, or only shows the difference, and prints the outcome. Returns the exit status.
int carry_out(const UpdatePlan& plan, bool only_checks);

}  // namespace hone
