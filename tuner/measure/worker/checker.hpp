#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tuner/measure/worker/runner.hpp"

namespace hone {

// The buffers of one workload at one size, and the right answer for them.
class Checker {
 public:
  // With `shares`, reference outputs are left in the workload's scratch folder for other workers.
  Checker(const OpenDevice& device, const Workload& workload, NamedValues sizes, bool shares);

  Buffers& buffers() { return buffers_; }

  // The candidate's launches. Throws a Rejection if they, its buffers or its reference's launches
  // cannot be worked out or are too large. The other functions take only candidates that pass.
  RunPlan plan(const Configuration& candidate) const;

  // Does what it can for a candidate's reference without the device. `program` is the compiled
  // reference, and is compiled here if it is needed and not yet the right one.
  void prepare(const Configuration& candidate, Program& program);
  bool has_reference(const Configuration& candidate);
  // Then runs the reference, if it must, in the caller's turn. It gives that up once only the host
  // has work left. A reference that fails throws an Error.
  void compute(const Configuration& candidate, Program& program, Supervisor& supervisor);

  // Takes what Buffers::read_outputs() gave after the candidate ran.
  std::optional<Rejection> compare(const Configuration& candidate, const std::string& actual) const;

  // Whether anything since Buffers::restore_all() has changed an input that the reference leaves
  // alone. Reading only the start of each costs about as much as reading the guards.
  enum class Extent { kStart, kWhole };
  std::optional<Rejection> find_changed_input(Extent extent) const;

  // A sentence for each output whose tolerance is too loose to trust.
  const std::set<std::string>& notes() const { return notes_; }

 private:
  struct Expected {
    std::string bytes;
    std::vector<Buffers::Output> outputs;
    std::vector<Tolerance> tolerances;  // for each output
  };

  Configuration reference_values(const Configuration& candidate) const;
  RunPlan reference_plan(const Configuration& candidate) const;
  std::string key_of(const Configuration& candidate) const;
  std::filesystem::path shared_file(const std::string& key) const;
  void compile_reference(const Configuration& candidate, Program& program) const;
  void run_reference(const Configuration& candidate, const Program& program);
  void put_stated_answers(const Configuration& candidate, std::string& bytes) const;
  Tolerance tolerance_of(const BufferSpec& spec, std::span<const char> expected);
  void accept(const Configuration& candidate, std::string answer);

  const OpenDevice& device_;
  const Workload& workload_;
  NamedValues sizes_;
  bool shares_;
  Buffers buffers_;
  std::optional<Configuration> stand_in_;  // the configuration that serves as the reference
  std::string reference_name_ = "the reference";
  std::string changed_by_reference_;  // for each buffer, 1 if it is such an input and else 0
  std::map<std::string, Expected> expected_;  // by key_of()
  std::set<std::string> notes_;
};

}  // namespace hone
