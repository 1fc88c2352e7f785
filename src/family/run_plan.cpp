#include "family/run_plan.hpp"

#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

using Variables = std::span<const std::int64_t>;

constexpr std::int64_t kLargestInt = std::numeric_limits<std::int32_t>::max();

std::int64_t value_in(const Expression& expression, Variables variables, std::int64_t least,
                      std::int64_t most = kLargestInt) {
  const std::int64_t value = expression.evaluate(variables);
  if (value < least || value > most) {
    throw Error("\"{}\" comes to {}, which is not in {} to {}", printable(expression.text()), value,
                least, most);
  }
  return value;
}

std::size_t count_of(const Expression& expression, Variables variables) {
  return static_cast<std::size_t>(value_in(expression, variables, 1));
}

PlannedArgument plan_argument(const Family& family, const Argument& argument, Variables variables) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) return *buffer;
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) {
    return family.scalars.at(scalar->name);
  }
  if (const auto* local = std::get_if<LocalArgument>(&argument)) {
    return LocalBytes{count_of(local->bytes, variables)};
  }
  return static_cast<std::int32_t>(
      value_in(std::get<Expression>(argument), variables, -kLargestInt));
}

PlannedLaunch plan_launch(const Family& family, const Launch& launch, Variables variables) {
  PlannedLaunch planned{launch.kernel, {}, {}, {}};
  for (const Argument& argument : launch.arguments) {
    planned.arguments.push_back(plan_argument(family, argument, variables));
  }
  for (const Expression& size : launch.global) planned.global.push_back(count_of(size, variables));
  for (std::size_t i = 0; i < launch.local.size(); ++i) {
    const std::size_t local = planned.local.emplace_back(count_of(launch.local[i], variables));
    planned.global[i] = (planned.global[i] + local - 1) / local * local;
  }
  return planned;
}

}  // namespace

RunPlan plan_run(const Family& family, const Procedure& procedure,
                 const Configuration& configuration, const Problem& problem) {
  std::vector<std::int64_t> variables = family.bind(configuration, problem);
  const std::int64_t most_steps = kMaxLaunchesPerRun / std::ssize(procedure.launches);
  const std::int64_t steps =
      procedure.repeat ? value_in(*procedure.repeat, variables, 1, most_steps) : 1;
  RunPlan plan;
  for (std::int64_t& step = variables.back(); step < steps; ++step) {
    for (const Launch& launch : procedure.launches) {
      if (launch.when && launch.when->evaluate(variables) == 0) continue;
      plan.push_back(plan_launch(family, launch, variables));
    }
  }
  if (plan.empty()) {
    throw Error("no launch applies to {}",
                to_text(name_values(family.parameter_names(), configuration)));
  }
  return plan;
}

std::string plan_fingerprint(const RunPlan& plan) {
  std::string text;
  for (const PlannedLaunch& launch : plan) {
    text += launch.kernel;
    for (const PlannedArgument& argument : launch.arguments) {
      if (const auto* number = std::get_if<std::int32_t>(&argument))
        text += fmt::format(" {}", *number);
    }
    for (const std::size_t size : launch.global) text += fmt::format(" x{}", size);
  }
  return fingerprint(text);
}

std::int64_t evaluate_constant(const Family& family, const Expression& expression,
                               const Problem& problem) {
  return expression.evaluate(family.bind(family.fallback(), problem));
}

std::vector<std::size_t> buffer_bytes(const Family& family, const Problem& problem) {
  const std::vector<std::int64_t> variables = family.bind(family.fallback(), problem);
  std::vector<std::size_t> bytes;
  for (const BufferSpec& buffer : family.buffers) {
    const std::size_t each = buffer.integers_below ? 4 : element_bytes(problem.precision);
    bytes.push_back(count_of(buffer.elements, variables) * each);
  }
  return bytes;
}

}  // namespace hone
