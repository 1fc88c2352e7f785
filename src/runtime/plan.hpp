#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "family/kernel_source.hpp"
#include "runtime/call.hpp"
#include "runtime/function.hpp"
#include "runtime/programs.hpp"

namespace hone::runtime {

struct PlanStep {
  PlannedLaunch launch;
  Function* function = nullptr;
  bool takes_output = false;
};

// One row at one set of sizes, ready to enqueue.
struct Plan {
  std::vector<PlanStep> steps;
  std::vector<std::int64_t> conditions;  // the values of the Planner's, once it has moved
  std::vector<std::int64_t> variables;   // of Family::bind
  std::map<std::size_t, std::size_t> buffer_bytes;  // of the buffers that the steps take
};

// Makes plans, and keeps the programs that they run.
class Planner {
 public:
  // The family must outlive it.
  Planner(const QueueInfo& queue, const Family& family, const std::string& kernel_set,
          ProgramSource source, std::filesystem::path cache_folder);

  // Refuses sizes that no row could run.
  void check_sizes(const Problem& problem) const;

  // Throws an Error that says why this row cannot run.
  Plan plan(const Configuration& row, const Problem& problem);

  // Gives a plan the call's offsets. False, and the plan spoilt, if they change more than the
  // kernels' arguments and the buffers' lengths.
  bool move(Plan& plan, const Call& call);

  // Lets go of all programs if there is no room for another, and says whether it did. That spoils
  // all plans.
  bool make_room();

 private:
  struct BuiltProgram {
    SharedProgram handle;
    std::optional<Error> failure;
    std::map<std::string, Function> functions;
  };

  bool uses_offsets(const Expression& expression) const;
  void find_uses_of_offsets(const Launch& launch);
  void require(const Constraint& constraint, Expression::Variables variables) const;
  BuiltProgram& program_for(Expression::Variables variables, const NamedValues& borrowed);

  QueueInfo queue_;
  const Family& family_;
  const KernelSet& set_;
  ProgramSource source_;
  std::filesystem::path cache_folder_;
  std::int64_t local_bytes_;
  std::vector<const Constraint*> with_sizes_;
  std::vector<const Constraint*> without_sizes_;  // checked once for each program
  std::map<NamedValues, BuiltProgram> programs_;  // by their defines

  // A plan holds at other offsets while these keep their values.
  std::vector<const Expression*> conditions_;
  std::map<const Launch*, std::vector<std::size_t>> arguments_with_offsets_;
  std::vector<bool> has_offset_;  // by buffer
};

}  // namespace hone::runtime
