#pragma once

#include "runtime/runtime.hpp"
#include "tuner/measure/job.hpp"

namespace hone {

// The first argument that makes the program a worker.
inline constexpr const char* kWorkerArgument = "--worker";

class RowLibrary;

// Serves the parent until it goes. Its first line names the device to work on, or asks one
// question: whether the library loads, or else which devices there are.
[[noreturn]] void run_worker(RowLibrary& library);

// The same as a thread, on a device that is at hand. It returns once it has reported a failure. The
// channel ends it by throwing what is no std::exception.
void run_worker_thread(WorkerChannel channel, cl_device_id device);

}  // namespace hone
