#pragma once

#include <complex>
#include <string>
#include <variant>
#include <vector>

#include "family/family.hpp"

namespace hone {

struct LocalBytes {
  std::size_t count;
};
// A TypedScalar, worked out.
struct ValueBytes {
  std::string bytes;
  std::optional<ElementType> type;  // none for a struct
};
// A BufferArgument is an image if its BufferSpec says so.
using PlannedArgument = std::variant<std::int32_t, BufferArgument, std::complex<double>, LocalBytes,
                                     ValueBytes, Sampler>;

// What clSetKernelArg takes, if the argument is passed by value.
std::optional<ValueBytes> value_bytes(const PlannedArgument& argument, Precision precision);

// The same for one of the family's named scalars, with another value than the description's. Throws
// an Error if its type cannot hold that.
std::string named_scalar_bytes(const Family& family, const std::string& name,
                               std::complex<double> value, Precision precision);

// A launch with every expression worked out.
struct PlannedLaunch {
  std::string kernel;
  std::vector<PlannedArgument> arguments;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  const Launch* source = nullptr;
  std::int64_t local_memory_limit = 0;  // as the kernel set states it
};
using RunPlan = std::vector<PlannedLaunch>;

inline constexpr std::int64_t kMaxLaunchesPerRun = 100'000;

RunPlan plan_run(const Family& family, const Procedure& procedure,
                 const Configuration& configuration, const Problem& problem);
// `variables` are those of Family::bind, here and below.
RunPlan plan_run(const Family& family, const Procedure& procedure,
                 std::vector<std::int64_t> variables);

// The argument's own, or that of the family which it names. Null for other kinds of argument.
const TypedScalar* typed_scalar_of(const Family& family, const Argument& argument);

PlannedArgument plan_argument(const Family& family, const Argument& argument,
                              Expression::Variables variables);

// Equal for plans that compute the same.
std::string plan_fingerprint(const RunPlan& plan);

// For an expression that no parameter affects.
std::int64_t evaluate_constant(const Family& family, const Expression& expression,
                               const Problem& problem);

std::size_t bytes_of(const BufferSpec& buffer, Precision precision,
                     Expression::Variables variables);
// The size of each of the family's buffers, which may be 0.
std::vector<std::size_t> buffer_bytes(const Family& family, const Configuration& configuration,
                                      const Problem& problem);
// For the default configuration.
std::vector<std::size_t> buffer_bytes(const Family& family, const Problem& problem);

}  // namespace hone
