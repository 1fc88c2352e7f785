#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "family/kernel_source.hpp"
#include "runtime/call.hpp"
#include "runtime/programs.hpp"

namespace hone::runtime {

// A kernel of a built program.
struct Function {
  Owned<cl_kernel> kernel;
  std::vector<std::string> values;  // as last set, so that a call sets only those that differ
  std::set<std::vector<std::size_t>> groups_launched;
};

struct StepArgument {
  enum class Kind { kValue, kScalar, kBuffer, kLocal, kSampler };

  Kind kind = Kind::kValue;
  std::size_t index = 0;   // in the Call or the Plan's samplers; for kLocal, the bytes
  std::string value = {};  // for kScalar, what stands in if the call gives none
};

struct Step {
  Function* function = nullptr;
  std::vector<StepArgument> arguments;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  bool takes_output = false;
};

// One row at one set of sizes, ready to enqueue.
struct Plan {
  std::vector<Step> steps;
  std::map<std::size_t, std::size_t> buffer_bytes;  // of the buffers that the steps take
  std::map<std::size_t, std::string> needed_scalars;
  std::vector<Owned<cl_sampler>> samplers;
  // False while the driver might refuse a step after another has changed an output.
  bool is_safe = true;
};

// Makes plans, and keeps the programs that they run.
class Planner {
 public:
  // The family must outlive it, and it the plans.
  Planner(const QueueInfo& queue, const Family& family, const std::string& kernel_set,
          const SourceReader& read, std::filesystem::path cache_folder);

  // Refuses sizes that no row could run.
  void check_sizes(const Problem& problem) const;

  // Throws an Error that says why this row cannot run.
  Plan plan(const Configuration& row, const Problem& problem, const Call& call);

 private:
  struct Program {
    SharedProgram handle;
    std::optional<Error> failure;
    std::map<std::string, Function> functions;
  };

  void check_constraints(const Configuration& row, const Problem& problem, bool of_row) const;
  void check_local_memory(std::int64_t bytes) const;
  Program& program_for(const Configuration& row, const Problem& problem);
  Function& function_of(Program& program, const std::string& name) const;

  QueueInfo queue_;
  const Family& family_;
  const KernelSet& set_;
  KernelSource source_;
  std::filesystem::path cache_folder_;
  std::map<NamedValues, Program> programs_;  // by their defines
};

}  // namespace hone::runtime
