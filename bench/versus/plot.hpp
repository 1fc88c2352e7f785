#pragma once

#include <string>
#include <vector>

#include "results/result.hpp"

namespace hone::bench {

// An SVG of each result's best time so far against the seconds spent, with a line at `rival_ms`.
std::string plot_progress(const std::vector<Result>& results, double rival_ms);

}  // namespace hone::bench
