#pragma once

namespace hone {

// The first argument that makes the program a worker.
inline constexpr const char* kWorkerArgument = "--worker";

class RowLibrary;

// Serves the parent until it goes. Its first line names the device to work on, or asks one
// question: whether the library loads, or else which devices there are.
[[noreturn]] void run_worker(RowLibrary& library);

}  // namespace hone
