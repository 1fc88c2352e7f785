#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/device_info.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

inline constexpr std::size_t kMostTunedProblems = 40;
// Unless the user asks for it, a problem is not run if it is guessed to take longer.
inline constexpr double kLongestUsualSeconds = 0.02;

// The floating-point operations or bytes of one run, and at least 1.
double work_at(const Workload& workload, const NamedValues& sizes);

std::optional<std::string> why_impossible(const Workload& workload, const NamedValues& sizes,
                                          const DeviceInfo& device);

// Those that the device can run and that hold most of the work, the least work first. With
// `skips_slow`, also without those that would keep this device for long. It adds notes on what it
// leaves out, and throws an Error if nothing is left.
std::vector<WeightedProblem> tunable_problems(std::vector<WeightedProblem> wanted, bool skips_slow,
                                              const Workload& workload, const DeviceInfo& device,
                                              std::vector<std::string>& notes);

}  // namespace hone
