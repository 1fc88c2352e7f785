#pragma once

#include <vector>

#include "tuner/measure/worker/device/opencl.hpp"
#include "tuner/measure/workload.hpp"

namespace hone::bench {

struct Contender {
  const Workload* workload = nullptr;
  Configuration values;
};

// Each contender's median time in milliseconds. It shares the launching with the tuner, but none of
// its measuring: one process, nothing else running, long bursts in turns and a fixed count.
std::vector<double> retime(const OpenDevice& device, const std::vector<Contender>& contenders,
                           const NamedValues& sizes);

}  // namespace hone::bench
