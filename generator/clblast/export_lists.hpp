#pragma once

#include "family/family.hpp"
#include "results/result.hpp"

namespace hone {

// How many configurations of CLBlast's fixed lists the result has not tried, though the device can
// probably run them. For a threshold family, how many sizes.
std::size_t untried_in_fixed_lists(const Result& result, const Family& family);

}  // namespace hone
