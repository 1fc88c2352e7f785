#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "generator/changes.hpp"
#include "generator/coverage.hpp"
#include "generator/inputs.hpp"
#include "generator/table_changes.hpp"

// The way to use the generator: load_inputs, then plan_generation, then apply.
namespace hone {

struct GenerateOptions {
  std::filesystem::path folder;           // holds kernels/<family>/...
  bool is_clblast = false;                // else the dialect of its headers, or ours if it has none
  std::optional<std::string> name_space;  // else the one that the tree has
  bool compat = false;                    // CLBlast's rules for rows and defaults
  bool accept_partial = false;
  bool mix_kernel_sets = false;
  std::vector<std::string> remove_devices;
  std::map<std::string, NamedValues> added_parameters;  // by family: the value for old rows
  std::vector<Family> descriptions;                     // beside the built-in ones
};

struct Plan {
  std::filesystem::path folder;
  std::string kernel_set;
  std::size_t results = 0;        // how many were folded
  std::vector<FileChange> files;  // none if the tree is up to date
  std::vector<RowChange> rows;    // of devices and defaults
  std::vector<KeptDefault> kept;
  std::map<DeviceIdentity, Coverage> coverage;  // of each device that has results, as filed
  Remarks remarks;                              // with those of the inputs
};

// Writes nothing.
Plan plan_generation(const Inputs& inputs, const GenerateOptions& options);

inline void apply(const Plan& plan) {
  apply_changes(plan.folder, plan.files);
}

}  // namespace hone
