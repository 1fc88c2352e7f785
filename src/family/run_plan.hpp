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
using PlannedArgument =
    std::variant<std::int32_t, BufferArgument, std::complex<double>, LocalBytes>;

// A launch with every expression worked out.
struct PlannedLaunch {
  std::string kernel;
  std::vector<PlannedArgument> arguments;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
};
using RunPlan = std::vector<PlannedLaunch>;

inline constexpr std::int64_t kMaxLaunchesPerRun = 100'000;

RunPlan plan_run(const Family& family, const Procedure& procedure,
                 const Configuration& configuration, const Problem& problem);

// Equal for plans that compute the same.
std::string plan_fingerprint(const RunPlan& plan);

// For an expression that no parameter affects.
std::int64_t evaluate_constant(const Family& family, const Expression& expression,
                               const Problem& problem);

// The size of each of the family's buffers.
std::vector<std::size_t> buffer_bytes(const Family& family, const Problem& problem);

}  // namespace hone
