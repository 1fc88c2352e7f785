#pragma once

namespace hone {

// The first argument that makes the program a worker.
inline constexpr const char* kWorkerArgument = "--worker";

// Serves the parent until it goes. Its first line names a device, or asks for the list of them.
[[noreturn]] void run_worker();

}  // namespace hone
