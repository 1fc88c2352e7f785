#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "family/elements.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {

// The buffers of one workload at one size, and what the reference makes of them.
class Checker {
 public:
  // With `shares`, reference outputs are left in the workload's scratch folder for other workers.
  Checker(const OpenDevice& device, const Workload& workload, NamedValues sizes, bool shares);

  bool is_for(const Workload& workload, const NamedValues& sizes) const {
    return &workload == &workload_ && sizes == sizes_;
  }
  Buffers& buffers() { return buffers_; }

  // Does what it can for a candidate's reference without the device. `program` is the compiled
  // reference, and is compiled here if it is needed and still empty.
  void prepare(const Configuration& candidate, Program& program);
  bool has_reference(const Configuration& candidate);
  // Then runs the reference, if it must. A reference that fails throws an Error.
  void compute(const Configuration& candidate, const Program& program);

  // Takes what Buffers::read_outputs() gave after the candidate ran.
  std::optional<Rejection> compare(const Configuration& candidate, const std::string& actual) const;

 private:
  struct Expected {
    std::string bytes;
    std::vector<Tolerance> tolerances;  // for each output
  };

  RunPlan reference_plan(const Configuration& candidate) const;
  std::filesystem::path shared_file(const std::string& key) const;
  bool is_known(const std::string& key);
  void accept(const std::string& key, std::string bytes);

  const OpenDevice& device_;
  const Workload& workload_;
  NamedValues sizes_;
  bool shares_;
  Buffers buffers_;
  std::map<std::string, Expected> expected_;  // by the fingerprint of the reference's launches
};

}  // namespace hone
