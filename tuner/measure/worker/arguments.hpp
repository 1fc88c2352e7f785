#pragma once

#include "family/run_plan.hpp"
#include "tuner/measure/worker/device/opencl.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// Throws a Rejection if the launch's arguments do not fit the kernel's signature, as far as the
// driver tells it. `refused` is one that the driver would not take.
void check_arguments(const OpenDevice& device, const Workload& workload, cl_kernel kernel,
                     const PlannedLaunch& launch, std::optional<cl_uint> refused = std::nullopt);

}  // namespace hone
