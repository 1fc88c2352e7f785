#include "tuner/measure/worker/local_memory.hpp"

#include <algorithm>

#include "tuner/measure/worker/device/compiler.hpp"

namespace hone {

void spoil_local_memory(const OpenDevice& device, const Workload& workload) {
  // These bits are NaN in every precision.
  constexpr const char* kSource = R"(
kernel void spoil(volatile local uint* words, uint count) {
  for (uint i = get_local_id(0); i < count; i += get_local_size(0)) words[i] = 0x7fff7fff;
})";
  // Enough for every compute unit to get some.
  constexpr std::int64_t kGroupsPerUnit = 32;
  constexpr std::int64_t kMostBytes = 1 << 16;
  const auto names = [&](const char* word) {
    return workload.preamble.find(word) != std::string::npos ||
           workload.body.find(word) != std::string::npos;
  };
  if (workload.family.file.empty() || !(names("local ") || names("local\t") || names("__local")))
    return;
  if (device.spoiler() == nullptr) {
    const Program program = compile(device, kSource, "");
    if (program.handle() == nullptr) return;
    device.spoiler = cl::Kernel(program.handle, "spoil");
  }
  // Some compilers take a few bytes for themselves.
  const auto bytes =
      static_cast<cl_uint>(std::clamp<std::int64_t>(device.info.local_bytes - 64, 4, kMostBytes));
  const auto items =
      static_cast<std::size_t>(std::min<std::int64_t>(32, device.info.max_group_size));
  const auto groups = static_cast<std::size_t>(
      kGroupsPerUnit * std::max<std::int64_t>(device.info.details.compute_units, 1));
  device.spoiler.setArg(0, cl::Local(bytes));
  device.spoiler.setArg(1, bytes / 4);
  device.queue.enqueueNDRangeKernel(device.spoiler, cl::NullRange, groups * items, items);
  device.queue.finish();
}

}  // namespace hone
