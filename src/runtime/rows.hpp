#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "results/result.hpp"
#include "runtime/runtime.hpp"

namespace hone::runtime {

// The device's results below the folder, in files whose names start with `prefix`, the oldest
// first. `pass_over` hears of whatever cannot be read.
std::vector<std::pair<std::filesystem::path, Result>> results_for(
    const DeviceIdentity& device, const std::filesystem::path& folder, const std::string& prefix,
    const std::function<void(const std::string&)>& pass_over);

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

  // The one to try after `rank` others have failed, if there are that many.
  std::optional<Candidate> candidate(const NamedValues& sizes, std::size_t rank) const;

  // The parameters of the families that this one borrows from.
  const NamedValues& borrowed() const { return borrowed_; }

 private:
  const Family& family_;
  database::Device device_;
  database::Request limits_;
  std::optional<Configuration> given_;
  std::optional<database::Table> measured_;
  const database::Table* table_;
  NamedValues borrowed_;
};

}  // namespace hone::runtime
