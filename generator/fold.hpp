#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "generator/member.hpp"
#include "generator/table_changes.hpp"
#include "tables/header.hpp"

namespace hone {

struct FoldRules {
  bool compat = false;
  bool accept_partial = false;
  std::set<std::string> removed_names;  // as filed
};

// One table while results are folded into it.
class TableFold {
 public:
  using RunsByDevice = std::map<DeviceIdentity, std::vector<const Run*>>;

  TableFold(Header header, const Columns& columns, const FoldRules& rules);

  // Removes devices, files the runs' winners and brings the defaults above them up to date.
  void fold(const RunsByDevice& runs);

  // For a precision that has no rows of its own.
  void borrow_global_default(const TableFold& other);
  bool has_devices() const;
  bool chose_global_default() const { return chose_global_default_; }
  bool has_global_default() const { return rows_.contains({{}, Level::kGlobal}); }

  // The header with the rows that it had and still has, in their order.
  Header surviving() const;
  std::vector<Row> added() const;
  TableChanges changes() const;

 private:
  void remove_devices();
  void add_device(const DeviceIdentity& device, const std::vector<const Run*>& runs);
  Configuration row_from(const DeviceIdentity& device, const std::vector<Session>& leaders);
  void point_out_near_matches();
  const Hazard* hazard_of(const Configuration& values) const;
  std::string title() const;

  // In group_defaults.cpp.
  using Devices = std::vector<DeviceIdentity>;
  void update_defaults();
  void update_default(const RowKey& group, const Devices& devices);
  std::vector<std::size_t> voters(const Devices& timed);
  Configuration script_default(const RowKey& group, Devices timed, Configuration row);
  Configuration last_resort(const Devices& devices);

  Header header_;  // as read, but with all the columns
  const Columns& columns_;
  const FoldRules& rules_;
  std::map<RowKey, Row> old_rows_;
  std::map<RowKey, Row> rows_;
  std::map<DeviceIdentity, Member> members_;
  std::set<RowKey> touched_groups_;
  DefaultChooser chooser_;
  std::map<DeviceIdentity, std::size_t> voter_ids_;
  std::map<RowKey, DefaultEffect> effects_;
  bool chose_global_default_ = false;
  TableChanges changes_;
};

}  // namespace hone
