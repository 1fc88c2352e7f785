#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "generator/defaults/fold_rule.hpp"
#include "generator/fold/changes.hpp"
#include "generator/fold/coverage.hpp"
#include "generator/fold/table_changes.hpp"
#include "generator/fold/tree.hpp"
#include "tables/run_files.hpp"

// The way to use the generator: load_inputs, then plan_generation, then apply.
namespace hone {

struct GenerateOptions {
  std::filesystem::path folder;  // holds kernels/<family>/...
  std::shared_ptr<const TreeFormat> format = hone_format();
  std::shared_ptr<const FoldRule> rule = std::make_shared<FoldRule>();
  std::optional<std::string> name_space;  // else the one that the tree has
  bool accept_partial = false;
  bool mix_kernel_sets = false;
  std::string advice_on_kernel_sets = "name another folder";  // if no result is for the tree's
  Barred barred = Barred::kEveryHazard;
  std::vector<std::string> remove_devices;
  std::map<std::string, NamedValues> added_parameters;  // by family: the value for old rows
  std::vector<Family> descriptions;                     // beside the built-in ones
};

struct UpdatePlan {
  std::filesystem::path folder;
  std::size_t results = 0;        // how many were folded
  std::vector<FileChange> files;  // none if the tree is up to date
  std::vector<RowChange> rows;    // of devices and defaults
  std::vector<RowChange> problem_rows;
  std::vector<KeptDefault> kept;
  std::map<Device, Coverage> coverage;        // of each device that has results, as filed
  std::vector<std::string> skipped_families;  // they have results, but a header that cannot be read
  Remarks remarks;                            // with those of the inputs
};

// Writes nothing.
UpdatePlan plan_generation(const Inputs& inputs, const GenerateOptions& options);

inline void apply(const UpdatePlan& plan) {
  apply_changes(plan.folder, plan.files);
}

}  // namespace hone
