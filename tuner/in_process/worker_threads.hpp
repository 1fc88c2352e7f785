#pragma once

#include "runtime/runtime.hpp"
#include "tuner/pool/workers.hpp"

namespace hone {

// Workers that are threads of this process. One that is killed ends after the driver's current
// call, and the object waits for that when it goes.
std::unique_ptr<Workers> make_worker_threads(cl_device_id device);

}  // namespace hone
