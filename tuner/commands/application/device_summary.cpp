#include "tuner/commands/application/device_summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace hone {
namespace {

std::string time_text(std::uint64_t nanoseconds) {
  return format_time(static_cast<double>(nanoseconds) / 1e6);
}

std::string share_text(std::uint64_t part, double whole) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) / std::max(whole, 1.0));
}

}  // namespace

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1000) return bytes == 0 ? "" : fmt::format("{} B", bytes);
  const bool is_small = bytes < 1'000'000;
  return fmt::format("{:.1f} {}B", static_cast<double>(bytes) / (is_small ? 1e3 : 1e6),
                     is_small ? 'k' : 'M');
}

std::vector<KernelUsage> kernels_in(const preload::DeviceLog& log) {
  std::map<std::string, KernelUsage> by_name;
  log.kinds.for_each([&](const preload::LaunchKind& kind) {
    if (kind.usage.calls == 0) return;
    KernelUsage& kernel = by_name[kind.kernel.data()];
    kernel.name = kind.kernel.data();
    kernel.launches += kind.usage.calls;
    kernel.nanoseconds += kind.usage.nanoseconds;
    // Not sorted in place, since a process that outlives the program may still be counting.
    kernel.kinds.insert(
        std::ranges::find_if(
            kernel.kinds,
            [&](const auto* other) { return other->usage.nanoseconds < kind.usage.nanoseconds; }),
        &kind);
  });
  std::vector<KernelUsage> kernels;
  kernels.reserve(by_name.size());
  for (const auto& named : by_name) kernels.push_back(named.second);
  std::ranges::stable_sort(kernels, std::greater(), &KernelUsage::nanoseconds);
  return kernels;
}

std::string sizes_text(const std::array<std::size_t, 3>& sizes, const char* if_none) {
  if (sizes[0] == 0) return if_none;
  return fmt::format("{}", fmt::join(sizes.begin(), std::ranges::find(sizes, 0), " x "));
}

std::string device_tables(const preload::DeviceLog& log, double seconds) {
  const std::vector<KernelUsage> kernels = kernels_in(log);
  preload::Usage all{};
  for (const KernelUsage& kernel : kernels) {
    all.calls += kernel.launches;
    all.nanoseconds += kernel.nanoseconds;
    for (const preload::LaunchKind* kind : kernel.kinds) all.timed += kind->usage.timed;
  }
  std::vector<std::vector<std::string>> rows = {
      {"kernel", "launches", "time", "share", "global size", "work-group", "other sizes"}};
  for (const KernelUsage& kernel : kernels) {
    const preload::LaunchKind& first = *kernel.kinds[0];
    rows.push_back({printable(kernel.name), std::to_string(kernel.launches),
                    time_text(kernel.nanoseconds),
                    share_text(kernel.nanoseconds, static_cast<double>(all.nanoseconds)),
                    sizes_text(first.global, "various"),
                    sizes_text(first.local, first.global[0] == 0 ? "" : "the driver's"),
                    kernel.kinds.size() > 1 ? std::to_string(kernel.kinds.size() - 1) : "-"});
  }
  std::string text = kernels.empty() ? "" : '\n' + format_table(rows);

  rows = {{"activity", "calls", "time", "of the run", "data"}};
  std::uint64_t untimed = 0;
  const auto add = [&](const char* name, const preload::Usage& usage) {
    if (usage.calls == 0) return;
    untimed += usage.calls - usage.timed;
    rows.push_back({name, std::to_string(usage.calls), time_text(usage.nanoseconds),
                    share_text(usage.nanoseconds, seconds * 1e9), bytes_text(usage.bytes)});
  };
  add("kernels", all);
  // In the order of preload::Activity.
  constexpr std::array kNames = {"transfers to the device", "transfers to the host", "mapping",
                                 "copying and filling", "compiling"};
  for (std::size_t i = 0; i < kNames.size(); ++i) add(kNames[i], log.activities.at(i));
  if (rows.size() == 1) return "";
  text += '\n' + format_table(rows);
  if (untimed > 0)
    text += fmt::format("The times leave out {} that failed or had not been waited for.\n",
                        counted(untimed, "call"));
  return fmt::format("hone: the program ran for {} of wall time\n{}\n", format_time(seconds * 1e3),
                     text);
}

}  // namespace hone
