#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/defaults/tuned_device.hpp"
#include "generator/fold/plan.hpp"
#include "tables/header.hpp"

// The steps of plan_generation, in their order.
namespace hone {

using RunsByDevice = std::map<Device, RunList>;

// The runs that belong in a tree, sorted into its tables.
struct Selection {
  std::string kernel_set;
  std::size_t count = 0;
  std::map<std::string, std::map<Precision, RunsByDevice>> runs;
  std::set<std::string> removed_names;  // as filed
};

Selection select_runs(const std::vector<Run>& runs, const Tree& tree,
                      const GenerateOptions& options, Remarks& remarks);

// Of each device that has results, against all the tables that a full contribution would have.
std::map<Device, Coverage> find_coverage(const Selection& selection, const Tree& tree,
                                         const std::vector<Family>& descriptions);

// One table while results are folded into it.
struct TableFold {
  // `theirs` is the other side of a merge conflict in the header, or null.
  TableFold(Header found, const Table* theirs, const RunsByDevice& its_runs,
            const Columns& all_columns, const GenerateOptions& given);

  std::string title() const;
  const Hazard* hazard_of(const Configuration& values) const;
  bool has_devices() const;

  // The header with the rows that it had and still has, in their order.
  Header surviving() const;
  std::vector<Row> added() const;
  // Adds what happened to the plan's account. Returns whether any row differs.
  bool report_to(UpdatePlan& plan) const;

  Header header;  // as read, but with all the columns
  const RunsByDevice& runs;
  const Columns& columns;
  const GenerateOptions& options;
  std::map<RowKey, Row> old_rows;
  std::map<RowKey, Row> rows;
  std::vector<Row> merged_rows;  // those of the conflict's other side
  std::map<Device, TunedDevice> tuned;

  std::map<RowKey, DefaultEffect> effects;
  std::vector<KeptDefault> kept;
  bool chose_global_default = false;
  Remarks remarks;
};

// A family's five tables.
struct FamilyFold {
  Columns columns;
  bool has_results = false;
  std::map<Precision, TableFold> tables;
};

// Removes the devices of these names and files the runs' winners. Returns the devices of both
// kinds.
std::vector<Device> update_device_rows(TableFold& table,
                                       const std::set<std::string>& removed_names);

// Chooses the defaults above these devices anew.
void update_defaults(TableFold& table, const std::vector<Device>& changed);

}  // namespace hone
