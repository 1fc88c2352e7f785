#pragma once

#include "tuner/measure/worker/device/opencl.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// Leaves NaN in the device's local memory, as another program's kernel might. Else a kernel that
// reads it before writing would find zeros, and pass its check. The built-in kernels are tested for
// that fault, so they are spared the time.
void spoil_local_memory(const OpenDevice& device, const Workload& workload);

}  // namespace hone
