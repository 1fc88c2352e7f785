#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "results/result.hpp"
#include "tuner/measure/device_info.hpp"

namespace hone {

// For a result of the built-in gemm, fills in call_ms and library_ms of the problems that lack
// them; any other result is left alone. `library` is empty for the system's CLBlast. A child
// process does the timing, and may take `timeout_s` for each compile or burst of calls. Returns a
// warning if some problem was not timed, else nothing.
std::string time_calls(Result& result, const DeviceInfo& device,
                       const std::filesystem::path& library, double timeout_s,
                       const std::function<bool()>& gives_up);

// The first argument that makes the program that child.
inline constexpr const char* kCallTimerArgument = "--time-calls";
[[noreturn]] void run_call_timer();

}  // namespace hone
