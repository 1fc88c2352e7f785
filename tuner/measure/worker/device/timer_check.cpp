#include "tuner/measure/worker/device/timer_check.hpp"

#include <algorithm>
#include <array>

#include "base/stopwatch.hpp"
#include "runtime/compile.hpp"
#include "runtime/driver.hpp"

namespace hone {
namespace {

// A chain of steps that no compiler can shorten, and that touches no memory.
constexpr const char* kSpinSource = R"(
__kernel void check_timer(uint never, __global uint* out) {
  uint x = get_global_id(0);
  for (int i = 0; i < 512; ++i) x = (x ^ (x >> 7)) * 2654435761u + 1u;
  if ((x | 1u) == never) out[0] = x;
})";

TimedBurst time_burst(const cl::CommandQueue& queue, const cl::Kernel& kernel, std::size_t items,
                      std::size_t group) {
  std::array<cl::Event, 4> events;
  const Stopwatch running;
  for (cl::Event& event : events) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group, nullptr, &event);
  }
  queue.finish();
  TimedBurst burst{running.seconds() * 1e3, 0, false};
  cl_ulong middle_of_last = 0;
  for (const cl::Event& event : events) {
    // 0 if the driver withholds it, which then disagrees with the host's clock.
    const auto time = [&](cl_profiling_info moment) {
      return runtime::query_value<cl_ulong>(clGetEventProfilingInfo, moment, event());
    };
    const cl_ulong start = time(CL_PROFILING_COMMAND_START);
    const cl_ulong end = time(CL_PROFILING_COMMAND_END);
    burst.device_ms += static_cast<double>(end - start) / 1e6;
    burst.overlap |= start < middle_of_last;
    middle_of_last = start + (end - start) / 2;
  }
  return burst;
}

}  // namespace

bool clocks_agree(const std::function<TimedBurst(std::size_t)>& time) {
  constexpr std::size_t kMostGroups = std::size_t{1} << 24;
  constexpr double kLeastTellingMs = 2;
  constexpr double kLongestMs = 100;
  // The host also counts the launches' overheads and its own delays, so it can only see more.
  constexpr double kLeastShare = 0.4;
  constexpr double kMostShare = 1.25;
  TimedBurst last;
  for (std::size_t groups = 1; groups <= kMostGroups; groups *= 4) {
    // The quicker of two, as the driver may compile in the first.
    const TimedBurst burst = std::ranges::min(time(groups), time(groups), {}, &TimedBurst::host_ms);
    if (burst.device_ms > kMostShare * burst.host_ms + 0.05) return false;
    // A wrong timer may match the host's overheads by chance, so both must grow with the work.
    const bool grew = burst.device_ms > 2 * last.device_ms && burst.host_ms > 2 * last.host_ms;
    last = burst;
    if (groups == 1) continue;
    if (burst.device_ms > std::max(kLeastTellingMs, kLeastShare * burst.host_ms)) {
      if (grew) return !burst.overlap;
      if (burst.host_ms < 10 * kLongestMs) continue;
    }
    if (burst.host_ms > kLongestMs) return false;
  }
  return false;
}

bool timer_is_sound(const OpenDevice& device) {
  // cl::Program would ask for OpenCL C 2.0, which many drivers lack.
  const cl::Program program(
      runtime::build_source(device.context(), device.device(), kSpinSource, "").release());
  cl::Kernel kernel(program, "check_timer");
  const cl::Buffer out(device.context, CL_MEM_WRITE_ONLY, sizeof(cl_uint));
  kernel.setArg(0, cl_uint{0});
  kernel.setArg(1, out);
  const auto group = static_cast<std::size_t>(
      std::min({std::int64_t{32}, device.info.max_group_size, device.info.max_item_sizes.at(0)}));
  return clocks_agree(
      [&](std::size_t groups) { return time_burst(device.queue, kernel, groups * group, group); });
}

}  // namespace hone
