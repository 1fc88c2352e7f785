#include "runtime/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace hone::runtime {

Planner::Planner(const QueueInfo& queue, const Family& family, const std::string& kernel_set,
                 ProgramSource source, std::filesystem::path cache_folder)
    : queue_(queue),
      family_(family),
      set_(family.kernel_sets.at(kernel_set)),
      source_(std::move(source)),
      cache_folder_(std::move(cache_folder)),
      local_bytes_(query_number<cl_ulong>(queue.device, CL_DEVICE_LOCAL_MEM_SIZE)) {
  conditions_ = {&set_.local_memory, &set_.procedure.local_memory_limit};
  if (local_bytes_ == 0) local_bytes_ = INT64_MAX;
  for (const auto* constraints : {&family.constraints, &set_.constraints}) {
    for (const Constraint& constraint : *constraints) {
      const auto is_size = [&](std::size_t variable) {
        return variable - family.parameters.size() <
               family.sizes.size() + family.derived_sizes.size();
      };
      const bool has_sizes = std::ranges::any_of(constraint.holds.variables_used(), is_size);
      (has_sizes ? with_sizes_ : without_sizes_).push_back(&constraint);
      conditions_.push_back(&constraint.holds);
    }
  }
  for (const DerivedSize& size : family.derived_sizes) conditions_.push_back(&size.value);
  for (const VaryingDefine& define : set_.varying_defines) {
    if (define.when) conditions_.push_back(&*define.when);
    if (const auto* value = std::get_if<Expression>(&define.value)) conditions_.push_back(value);
  }
  for (const Launch& launch : set_.procedure.launches) find_uses_of_offsets(launch);
  std::erase_if(conditions_, [&](const Expression* used) { return !uses_offsets(*used); });
  for (const BufferSpec& buffer : family.buffers)
    has_offset_.push_back(uses_offsets(buffer.elements));
}

bool Planner::uses_offsets(const Expression& expression) const {
  const std::vector<std::size_t> used = expression.variables_used();
  return std::ranges::any_of(family_.derived_sizes, [&](const DerivedSize& size) {
    return is_offset(size) && std::ranges::binary_search(used, size.variable);
  });
}

void Planner::find_uses_of_offsets(const Launch& launch) {
  if (launch.when) conditions_.push_back(&*launch.when);
  for (const Expression& size : launch.global) conditions_.push_back(&size);
  for (const Expression& size : launch.local) conditions_.push_back(&size);
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const hone::Argument& argument = launch.arguments[i];
    if (const auto* local = std::get_if<LocalArgument>(&argument))
      conditions_.push_back(&local->bytes);
    const auto* number = std::get_if<Expression>(&argument);
    bool moves = number != nullptr && uses_offsets(*number);
    if (const TypedScalar* typed = typed_scalar_of(family_, argument)) {
      for (const TypedScalar::Field& field : typed->fields) {
        for (const Expression& value : field.values) moves |= uses_offsets(value);
      }
    }
    if (moves) arguments_with_offsets_[&launch].push_back(i);
  }
}

void Planner::check_sizes(const Problem& problem) const {
  const std::vector<std::int64_t> variables = family_.bind(family_.fallback(), problem);
  for (const Constraint* constraint : with_sizes_) {
    if (!family_.varies(constraint->holds)) require(*constraint, variables);
  }
}

void Planner::require(const Constraint& constraint, Expression::Variables variables) const {
  const auto& [holds, why] = constraint;
  if (holds.evaluate(variables) != 0) return;
  refuse(fmt::format("{} requires {}{}", family_.name, holds.text(),
                     why.empty() ? "" : " (" + why + ")"));
}

Planner::BuiltProgram& Planner::program_for(Expression::Variables variables,
                                            const NamedValues& borrowed) {
  auto& [defines, program] =
      *programs_.try_emplace(candidate_defines(family_, set_, variables, borrowed)).first;
  if (program.failure) throw Error(*program.failure);
  if (program.handle) return program;
  for (const Constraint* constraint : without_sizes_) require(*constraint, variables);
  try {
    program.handle =
        build_program(queue_, source_.text_with(defines), source_.build_options, cache_folder_);
  } catch (const Error& error) {
    if (error.status() == CL_BUILD_PROGRAM_FAILURE) program.failure = error;
    throw;
  }
  return program;
}

Plan Planner::plan(const Configuration& row, const Problem& problem) {
  Plan plan;
  plan.variables = family_.bind(row, problem);
  for (const Constraint* constraint : with_sizes_) require(*constraint, plan.variables);
  RunPlan launches = plan_run(family_, set_.procedure, plan.variables);
  const std::int64_t limit = std::max(local_bytes_, launches[0].local_memory_limit);
  if (const std::int64_t bytes = set_.local_memory.evaluate(plan.variables); bytes > limit) {
    throw Error(fmt::format("it needs {} bytes of local memory, of {}", bytes, limit),
                CL_OUT_OF_RESOURCES);
  }
  BuiltProgram& program = program_for(plan.variables, problem.borrowed);
  for (PlannedLaunch& launch : launches) {
    Function& function = program.functions
                             .try_emplace(launch.kernel, program.handle.get(), launch.kernel,
                                          queue_.device, problem.precision)
                             .first->second;
    if (const auto why = function.why_over(local_bytes_, launch))
      throw Error(*why, CL_OUT_OF_RESOURCES);
    bool takes_output = false;
    for (const PlannedArgument& argument : launch.arguments) {
      const auto* buffer = std::get_if<BufferArgument>(&argument);
      if (buffer == nullptr) continue;
      const BufferSpec& spec = family_.buffers[buffer->index];
      takes_output |= spec.role == BufferSpec::Role::kOutput;
      const auto [bytes, is_new] = plan.buffer_bytes.try_emplace(buffer->index);
      if (is_new) bytes->second = bytes_of(spec, problem.precision, plan.variables);
    }
    plan.steps.push_back({std::move(launch), &function, takes_output});
  }
  return plan;
}

bool Planner::move(Plan& plan, const Call& call) try {
  const auto value = [&](std::size_t i) {
    return conditions_[i]->evaluate_any(plan.variables).bits;
  };
  while (plan.conditions.size() < conditions_.size())
    plan.conditions.push_back(value(plan.conditions.size()));
  if (!call.put_offsets_in(plan.variables)) return true;
  if (set_.procedure.repeat) return false;
  for (std::size_t i = 0; i < conditions_.size(); ++i) {
    if (value(i) != plan.conditions[i]) return false;
  }
  for (PlanStep& step : plan.steps) {
    const Launch& launch = *step.launch.source;
    for (const std::size_t i : arguments_with_offsets_[&launch]) {
      step.launch.arguments[i] = plan_argument(family_, launch.arguments[i], plan.variables);
    }
  }
  for (auto& [index, bytes] : plan.buffer_bytes) {
    if (has_offset_[index])
      bytes = bytes_of(family_.buffers[index], call.precision, plan.variables);
  }
  return true;
} catch (const hone::Error&) {
  return false;
}

bool Planner::make_room() {
  if (programs_.size() < kMostPrograms) return false;
  programs_.clear();
  return true;
}

}  // namespace hone::runtime
