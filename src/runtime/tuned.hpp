#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "family/kernel_source.hpp"
#include "runtime/driver.hpp"
#include "tables/run.hpp"
#include "tables/table.hpp"

// What Kernel::tune is given, and what it leaves in the cache.
namespace hone::runtime {

struct Subject {
  cl_device_id device = nullptr;
  Family family;
  std::string kernel_set;
  Precision precision = Precision::kSingle;
  SourceReader read;
  NamedValues sizes;
  NamedValues borrowed;
  database::Tables tables;  // the first of a name counts
  // For this family, source, device and driver alone. Each folder in it is a results folder, in
  // which one call works at a time.
  std::filesystem::path folder;
};

// What a result cannot hold. It is kept beside the results.
struct Findings {
  // By sizes, also from calls that ended without a winner.
  std::map<NamedValues, std::set<Configuration>> wrong;
  // For sizes that would have taken too long, those that were tuned in their place.
  std::map<NamedValues, NamedValues> stand_ins;

  void add_from(const std::filesystem::path& results);
  void write_to(const std::filesystem::path& results) const;
};

// A table with the rows that `tune` has left in a Subject's folder.
struct TunedTable {
  TunedTable(Table before, const Family& family, const database::Device& device,
             const std::filesystem::path& folder, const std::function<bool(const Run&)>& is_current,
             std::set<std::string>& warnings);

  // Whether a tuned problem has no size that is more than four times off.
  bool has_problem_like(const NamedValues& sizes) const;

  Table table;
  std::set<Configuration> rows;  // that it brought
  std::set<NamedValues> problems;
  bool has_wrong = false;
};

}  // namespace hone::runtime
