#pragma once

#include <map>
#include <set>
#include <string>

#include "generator/fold/plan.hpp"
#include "generator/fold/table_fold.hpp"
#include "generator/fold/tree.hpp"
#include "results/check.hpp"

namespace hone {

// The runs that belong in a tree, sorted into its tables.
struct Selection {
  std::string kernel_set;
  std::size_t count = 0;
  std::map<std::string, std::map<Precision, RunsByDevice>> runs;
  std::set<std::string> removed_names;  // as filed
};

Selection select_runs(const std::vector<Run>& runs, const Tree& tree,
                      const GenerateOptions& options, Remarks& remarks);

}  // namespace hone
