#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "runtime/tuned.hpp"

namespace hone::runtime {

struct Candidate {
  Configuration values;
  std::string origin;
};

// The rows that one family may run with on one device.
class Rows {
 public:
  // The family and the tables must outlive it.
  Rows(cl_device_id device, const Family& family, const std::string& kernel_set,
       Precision precision, const database::Tables& tables, const Options& options);

  // Puts what `tune` has left in that folder before the other rows, in place of what it read last.
  void read_tuned(const std::filesystem::path& folder, const std::string& source_hash);

  // Null if there is none.
  const Table* table_for(const NamedValues& sizes) const;
  // The one to try after `rank` others have failed, if there are that many.
  std::optional<Candidate> candidate(const NamedValues& sizes, std::size_t rank) const;

  // The parameters of the families that this one borrows from.
  const NamedValues& borrowed() const { return limits_.borrowed; }
  // A line for each file among the results that could not be used.
  const std::set<std::string>& bad_results() const { return bad_results_; }

 private:
  void add_own_results(const Options& options);

  const Family& family_;
  database::Device device_;
  std::string driver_;
  database::Request limits_;
  std::optional<Configuration> given_;
  Table with_results_;  // blank until there are some
  std::set<Configuration> from_results_;
  const Table* table_;
  std::optional<TunedTable> tuned_;
  std::set<std::string> bad_results_;
};

}  // namespace hone::runtime
