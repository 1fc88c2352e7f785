#pragma once

#include <utility>
#include <vector>

#include "base/values.hpp"

namespace hone {

// One tuning run: distinct configurations with their times, in the order of its file.
using CompatSection = std::vector<std::pair<Configuration, double>>;

// The default that CLBlast's database script chooses for a group of runs, none of them empty. It
// may be a mixture that nobody measured. Scores, unlike times, are summed as they are.
Configuration compat_default(const std::vector<CompatSection>& sections, bool are_scores = false);

}  // namespace hone
