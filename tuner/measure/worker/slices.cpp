#include "tuner/measure/worker/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/stopwatch.hpp"

namespace hone {
namespace {

std::size_t item_count(const PlannedLaunch& launch) {
  return std::accumulate(launch.global.begin(), launch.global.end(), std::size_t{1},
                         std::multiplies());
}

// Fewer work-items would leave compute units idle, and so take no less time.
std::size_t least_slice_items(const OpenDevice& device) {
  return std::max<std::size_t>(8192,
                               256 * static_cast<std::size_t>(device.info.details.compute_units));
}

// Replaces the built-in functions whose answers a slice would change.
std::string whole_launch_functions(std::vector<std::size_t> sizes) {
  sizes.resize(3, 1);
  std::string text = fmt::format(R"(
size_t hone_get_global_size(uint d) {{ return d == 0 ? {} : d == 1 ? {} : d == 2 ? {} : 1; }}
size_t hone_get_global_offset(uint d) {{ return 0; }}
size_t hone_get_num_groups(uint d) {{ return hone_get_global_size(d) / get_local_size(d); }}
size_t hone_get_group_id(uint d) {{ return get_global_id(d) / get_local_size(d); }}
)",
                                 sizes[0], sizes[1], sizes[2]);
  for (const char* name :
       {"get_global_size", "get_global_offset", "get_num_groups", "get_group_id"}) {
    text += fmt::format("#undef {0}\n#define {0} hone_{0}\n", name);
  }
  return text;
}

}  // namespace

std::optional<cl::Program> program_for_slices(const OpenDevice& device, const cl::Kernel& kernel,
                                              const PlannedLaunch& launch) {
  if (device.info.is_host || item_count(launch) <= least_slice_items(device)) return std::nullopt;
  cl::Program program = kernel.getInfo<CL_KERNEL_PROGRAM>();
  const std::string source = program.getInfo<CL_PROGRAM_SOURCE>();
  const auto names = [&](const char* word) { return source.find(word) != std::string::npos; };
  const bool asks_for_groups = names("get_group_id") || names("get_num_groups");
  // Without a local size, the driver may group each slice differently.
  if (asks_for_groups && launch.local.empty()) return std::nullopt;
  if (source.empty() || names("#include") || names("get_global_linear_id")) return std::nullopt;
  if (!asks_for_groups && !names("get_global_size") && !names("get_global_offset")) return program;

  cl::Program sliceable(device.context, whole_launch_functions(launch.global) + source);
  const std::string options = program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(device.device);
  if (clBuildProgram(sliceable(), 1, &device.device(), options.c_str(), nullptr, nullptr) !=
      CL_SUCCESS) {
    return std::nullopt;
  }
  return sliceable;
}

void launch_in_slices(const OpenDevice& device, const cl::Kernel& kernel,
                      const PlannedLaunch& launch) {
  constexpr double kSliceSeconds = 0.25;
  constexpr double kMostGrowth = 8;
  const auto step = [&](std::size_t i) { return launch.local.empty() ? 1 : launch.local[i]; };
  std::size_t along = 0;
  for (std::size_t i = 1; i < launch.global.size(); ++i) {
    if (launch.global[i] / step(i) >= launch.global[along] / step(along)) along = i;
  }
  const std::size_t length = launch.global[along];
  const std::size_t items_per_step = item_count(launch) / length * step(along);
  // Powers of two leave a driver that chooses the local size a good choice.
  std::size_t width = step(along) * std::bit_ceil(least_slice_items(device) / items_per_step);

  std::vector<std::size_t> offset(launch.global.size(), 0);
  std::vector<std::size_t> slice = launch.global;
  for (; offset[along] < length; offset[along] += slice[along]) {
    slice[along] = std::min(width, length - offset[along]);
    const Stopwatch running;
    cl::Event event;
    device.queue.enqueueNDRangeKernel(kernel, range_of(offset), range_of(slice),
                                      range_of(launch.local), nullptr, &event);
    event.wait();
    const double growth = std::clamp(kSliceSeconds / running.seconds(), 1.0, kMostGrowth);
    width *= std::bit_floor(static_cast<std::size_t>(growth));
  }
}

}  // namespace hone
