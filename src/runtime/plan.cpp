#include "runtime/plan.hpp"

#include <fmt/core.h>

#include <utility>

#include "family/run_plan.hpp"

namespace hone::runtime {
namespace {

Owned<cl_sampler> make_sampler(cl_context context, const Sampler& sampler) {
  cl_int status = CL_SUCCESS;
  Owned<cl_sampler> made(
      clCreateSampler(context, sampler.has_normalized_coordinates ? CL_TRUE : CL_FALSE,
                      CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(sampler.addressing),
                      sampler.is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status));
  require_success(status, "clCreateSampler");
  return made;
}

}  // namespace

Planner::Planner(const QueueInfo& queue, const Family& family, const std::string& kernel_set,
                 const SourceReader& read, std::filesystem::path cache_folder)
    : queue_(queue),
      family_(family),
      set_(family.kernel_sets.at(kernel_set)),
      source_(read_kernel_source(family, kernel_set, read)),
      cache_folder_(std::move(cache_folder)) {}

void Planner::check_sizes(const Problem& problem) const {
  check_constraints(family_.fallback(), problem, false);
}

void Planner::check_constraints(const Configuration& row, const Problem& problem,
                                bool of_row) const {
  const std::vector<std::int64_t> variables = family_.bind(row, problem);
  for (const auto* constraints : {&family_.constraints, &set_.constraints}) {
    for (const auto& [holds, why] : *constraints) {
      if (family_.varies(holds) != of_row || holds.evaluate(variables) != 0) continue;
      refuse(fmt::format("{} requires {}{}", family_.name, holds.text(),
                         why.empty() ? "" : " (" + why + ")"));
    }
  }
  if (of_row) check_local_memory(set_.local_memory.evaluate(variables));
}

// Some drivers end the process instead of refusing such a launch.
void Planner::check_local_memory(std::int64_t bytes) const {
  const std::int64_t limit = query_number<cl_ulong>(queue_.device, CL_DEVICE_LOCAL_MEM_SIZE);
  if (limit == 0 || bytes <= limit) return;
  throw Error(fmt::format("it needs {} bytes of local memory, of {}", bytes, limit),
              CL_OUT_OF_RESOURCES);
}

Planner::Program& Planner::program_for(const Configuration& row, const Problem& problem) {
  Program& program = programs_[candidate_defines(family_, set_, row, problem)];
  if (program.failure) throw Error(*program.failure);
  if (program.handle) return program;
  try {
    program.handle = build_program(queue_, program_text(family_, set_, source_, row, problem),
                                   set_.build_options, cache_folder_);
  } catch (const Error& error) {
    if (error.status() == CL_BUILD_PROGRAM_FAILURE) program.failure = error;
    throw;
  }
  return program;
}

Function& Planner::function_of(Program& program, const std::string& name) const {
  Function& function = program.functions[name];
  if (function.kernel) return function;
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(clCreateKernel(program.handle.get(), name.c_str(), &status));
  require_success(status, "clCreateKernel");
  cl_ulong local_bytes = 0;
  clGetKernelWorkGroupInfo(kernel.get(), queue_.device, CL_KERNEL_LOCAL_MEM_SIZE,
                           sizeof local_bytes, &local_bytes, nullptr);
  check_local_memory(static_cast<std::int64_t>(local_bytes));
  function.kernel = std::move(kernel);
  return function;
}

Plan Planner::plan(const Configuration& row, const Problem& problem, const Call& call) {
  using Kind = StepArgument::Kind;
  check_constraints(row, problem, true);
  const RunPlan launches = plan_run(family_, set_.procedure, row, problem);
  const std::vector<std::size_t> bytes = buffer_bytes(family_, row, problem);
  Program& program = program_for(row, problem);

  Plan plan;
  bool follows_output = false;
  for (const PlannedLaunch& launch : launches) {
    Step step{&function_of(program, launch.kernel), {}, launch.global, launch.local};
    for (const PlannedArgument& argument : launch.arguments) {
      const auto scalar = launch.scalar_names.find(step.arguments.size());
      if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
        step.arguments.push_back({Kind::kBuffer, buffer->index});
        step.takes_output |= family_.buffers[buffer->index].role == BufferSpec::Role::kOutput;
        plan.buffer_bytes[buffer->index] = bytes[buffer->index];
      } else if (const auto* local = std::get_if<LocalBytes>(&argument)) {
        step.arguments.push_back({Kind::kLocal, local->count});
      } else if (const auto* sampler = std::get_if<Sampler>(&argument)) {
        step.arguments.push_back({Kind::kSampler, plan.samplers.size()});
        plan.samplers.push_back(make_sampler(queue_.context, *sampler));
      } else if (scalar == launch.scalar_names.end()) {
        step.arguments.push_back(
            {Kind::kValue, 0, value_bytes(argument, problem.precision)->bytes});
      } else {
        const std::size_t index = call.scalar_index(scalar->second);
        step.arguments.push_back(
            {Kind::kScalar, index, value_bytes(argument, problem.precision)->bytes});
        // The description's alpha is only what the family is tested with.
        if (family_.scalars.contains(scalar->second)) plan.needed_scalars[index] = scalar->second;
      }
    }
    if (step.function->values.size() < step.arguments.size()) {
      step.function->values.resize(step.arguments.size());
    }
    if (follows_output && !step.function->groups_launched.contains(step.local))
      plan.is_safe = false;
    follows_output |= step.takes_output;
    plan.steps.push_back(std::move(step));
  }
  return plan;
}

}  // namespace hone::runtime
