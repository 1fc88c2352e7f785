#pragma once

#include <string>

#include "base/json.hpp"
#include "family/family.hpp"
#include "family/kernel_source.hpp"
#include "tuner/measure/device_info.hpp"

namespace hone {

// One family in one precision, with its sources read: all that a worker needs besides the sizes.
struct Workload : ProgramSource {
  Family family;
  std::string kernel_set;
  Precision precision = Precision::kSingle;
  NamedValues borrowed;
  DeviceFacts device;
  std::int64_t seed = 0;
  std::int64_t least_samples = 0;  // for each candidate of the search

  std::string reference_source;
  std::string setup_source;
  std::string description_hash;  // with the reference, the set-up and the data files

  std::string library;  // the file given with --library, if any
  std::string scratch;  // a folder where workers leave reference outputs for each other
  // How an application will use that library, for timing its calls. Only the RowLibrary reads it.
  NamedValues library_setting;

  const KernelSet& set() const { return family.kernel_sets.at(kernel_set); }
  // Whether a stage of the description times one launch of several.
  bool times_launches_apart() const;
  Problem problem(const NamedValues& sizes) const { return {precision, sizes, borrowed, device}; }

  // Equal for candidates and sizes that can share a compiled program. Throws an Error if a define
  // cannot be worked out.
  NamedValues program_key(const Configuration& candidate, const NamedValues& sizes) const;
  NamedValues defines(const Configuration& candidate, const NamedValues& sizes) const;
  std::string candidate_text(const Configuration& candidate, const NamedValues& sizes) const;
  // `helper` is the family's reference or its set-up.
  std::string helper_text(const Helper& helper, const Configuration& candidate,
                          const NamedValues& sizes) const;
  std::string helper_options(const Helper& helper) const;
};

// `read_helpers` is for the sources of the reference and the set-up.
Workload assemble_workload(const Family& family, const std::string& kernel_set, Precision precision,
                           const BuildSetup& setup = {},
                           const SourceReader& read_helpers = read_family_sources);

// Whether inputs or answers come from files, which are for one size only.
bool has_data_files(const Family& family);

Json to_json(const Workload& workload);
Workload workload_from(const JsonValue& json);

}  // namespace hone
