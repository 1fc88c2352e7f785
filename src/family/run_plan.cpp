#include "family/run_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/data/elements.hpp"

namespace hone {
namespace {

using Variables = Expression::Variables;

std::int64_t value_in(const Expression& expression, Variables variables, std::int64_t least,
                      std::int64_t most = INT32_MAX) {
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

// Fields lie as OpenCL C lays out a struct: each aligned to its size, and the whole to the largest.
ValueBytes plan_scalar(const TypedScalar& scalar, Variables variables) {
  std::string bytes;
  std::size_t alignment = 1;
  const auto align = [&](std::size_t to) { bytes.resize((bytes.size() + to - 1) / to * to); };
  for (const TypedScalar::Field& field : scalar.fields) {
    align(field.type.bytes());
    alignment = std::max(alignment, field.type.bytes());
    std::string own = field.bytes;
    for (std::size_t i = 0; i < field.values.size(); ++i) {
      const Expression& value = field.values[i];
      if (!set_component(own, field.type, i, value.evaluate_number(variables))) {
        value.fail(fmt::format("the type {} cannot hold it", field.type.name()));
      }
    }
    bytes += own;
  }
  align(alignment);
  return {bytes, scalar.is_struct ? std::nullopt : std::optional(scalar.fields[0].type)};
}

PlannedLaunch plan_launch(const Family& family, const Launch& launch, Variables variables) {
  PlannedLaunch planned{launch.kernel, {}, {}, {}, &launch};
  planned.arguments.reserve(launch.arguments.size());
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

const TypedScalar* typed_scalar_of(const Family& family, const Argument& argument) {
  const auto* scalar = std::get_if<ScalarArgument>(&argument);
  if (scalar == nullptr) return std::get_if<TypedScalar>(&argument);
  const auto typed = family.typed_scalars.find(scalar->name);
  return typed == family.typed_scalars.end() ? nullptr : &typed->second;
}

PlannedArgument plan_argument(const Family& family, const Argument& argument, Variables variables) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) return *buffer;
  if (const auto* typed = typed_scalar_of(family, argument)) return plan_scalar(*typed, variables);
  if (const auto* scalar = std::get_if<ScalarArgument>(&argument))
    return family.scalars.at(scalar->name);
  if (const auto* sampler = std::get_if<Sampler>(&argument)) return *sampler;
  if (const auto* local = std::get_if<LocalArgument>(&argument)) {
    return LocalBytes{count_of(local->bytes, variables)};
  }
  return static_cast<std::int32_t>(value_in(std::get<Expression>(argument), variables, -INT32_MAX));
}

std::optional<ValueBytes> value_bytes(const PlannedArgument& argument, Precision precision) {
  if (const auto* number = std::get_if<std::int32_t>(&argument)) {
    return ValueBytes{{reinterpret_cast<const char*>(number), sizeof *number},
                      ElementType{Component::kInt}};
  }
  if (const auto* scalar = std::get_if<std::complex<double>>(&argument)) {
    return ValueBytes{scalar_bytes(*scalar, precision), scalar_type(precision)};
  }
  if (const auto* typed = std::get_if<ValueBytes>(&argument)) return *typed;
  return std::nullopt;
}

std::string named_scalar_bytes(const Family& family, const std::string& name,
                               std::complex<double> value, Precision precision) {
  const auto typed = family.typed_scalars.find(name);
  if (typed == family.typed_scalars.end()) return scalar_bytes(value, precision);
  const ElementType type = typed->second.fields[0].type;
  std::string bytes(type.bytes(), '\0');
  if (typed->second.is_struct || type.width != 1 || value.imag() != 0 ||
      !set_component(bytes, type, 0, Expression::Value::of_real(value.real()))) {
    throw Error("the scalar {} is a {}, which cannot hold {}", name,
                typed->second.is_struct ? "struct" : type.name(), value.real());
  }
  return bytes;
}

RunPlan plan_run(const Family& family, const Procedure& procedure,
                 const Configuration& configuration, const Problem& problem) {
  return plan_run(family, procedure, family.bind(configuration, problem));
}

RunPlan plan_run(const Family& family, const Procedure& procedure,
                 std::vector<std::int64_t> variables) {
  const std::int64_t most_steps = kMaxLaunchesPerRun / std::ssize(procedure.launches);
  const std::int64_t steps =
      procedure.repeat ? value_in(*procedure.repeat, variables, 1, most_steps) : 1;
  const std::int64_t limit = procedure.local_memory_limit.evaluate(variables);
  RunPlan plan;
  for (std::int64_t& step = variables.back(); step < steps; ++step) {
    for (const Launch& launch : procedure.launches) {
      if (launch.when && launch.when->evaluate(variables) == 0) continue;
      plan.push_back(plan_launch(family, launch, variables));
      plan.back().local_memory_limit = limit;
    }
  }
  if (plan.empty()) {
    throw Error("no launch applies to {}",
                to_text(name_values(family.parameter_names(), variables)));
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
      if (const auto* typed = std::get_if<ValueBytes>(&argument)) text += ' ' + typed->bytes;
    }
    for (const std::size_t size : launch.global) text += fmt::format(" x{}", size);
  }
  return fingerprint(text);
}

std::int64_t evaluate_constant(const Family& family, const Expression& expression,
                               const Problem& problem) {
  return expression.evaluate(family.bind(family.fallback(), problem));
}

std::size_t bytes_of(const BufferSpec& buffer, Precision precision, Variables variables) {
  for (const Expression& side : buffer.image) value_in(side, variables, 1);
  const auto elements = static_cast<std::size_t>(value_in(buffer.elements, variables, 0));
  return elements * buffer.type_in(precision).bytes();
}

std::vector<std::size_t> buffer_bytes(const Family& family, const Configuration& configuration,
                                      const Problem& problem) {
  const std::vector<std::int64_t> variables = family.bind(configuration, problem);
  std::vector<std::size_t> bytes;
  bytes.reserve(family.buffers.size());
  for (const BufferSpec& buffer : family.buffers) {
    bytes.push_back(bytes_of(buffer, problem.precision, variables));
  }
  return bytes;
}

std::vector<std::size_t> buffer_bytes(const Family& family, const Problem& problem) {
  return buffer_bytes(family, family.fallback(), problem);
}

}  // namespace hone
