#pragma once

#include <string>
#include <vector>

#include "tuner/measure/device_info.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

inline constexpr std::size_t kMostTunedProblems = 40;

// The floating-point operations or bytes of one run, and at least 1.
double work_at(const Workload& workload, const NamedValues& sizes);

struct ProblemChoice {
  std::vector<WeightedProblem> problems;  // the least work first
  std::vector<std::string> notes;         // on those that were left out
};

// Those that the device can run and that hold most of the work. With `skips_slow`, also without
// those that would keep this device for long. Throws an Error if none is left.
ProblemChoice choose_problems(std::vector<WeightedProblem> wanted, bool skips_slow,
                              const Workload& workload, const DeviceInfo& device);

}  // namespace hone
