#pragma once

#include <memory>
#include <vector>

#include "generator/defaults/fold_rule.hpp"

namespace hone {

// Chooses rows and defaults as CLBlast's database script does, faults included.
std::shared_ptr<const FoldRule> script_rule();

// The default that CLBlast's database script chooses for a group of runs, none of them empty. It
// may be a mixture that nobody measured. Scores, unlike times, are summed as they are.
Configuration compat_default(const std::vector<Timings>& sections, bool are_scores = false);

}  // namespace hone
