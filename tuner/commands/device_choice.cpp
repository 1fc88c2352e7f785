#include "tuner/commands/device_choice.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

const DeviceInfo& named_device(const std::vector<DeviceInfo>& among, const std::string& wanted) {
  if (const auto index = parse_integer(wanted); index && *index < 100) {
    if (*index < 0 || *index >= std::ssize(among)) {
      throw UsageError("there is no device {}; the indices go from 0 to {} (see hone devices)",
                       *index, among.size() - 1);
    }
    return among[static_cast<std::size_t>(*index)];
  }
  std::vector<std::string> names;
  std::vector<const DeviceInfo*> matches;
  for (const DeviceInfo& device : among) {
    names.push_back(device.identity.name);
    if (lower_case(device.identity.name) == lower_case(wanted)) return device;
    const std::string spellings =
        lower_case(device.identity.name + '\n' + device.details.reported_name);
    if (spellings.find(lower_case(wanted)) != std::string::npos) matches.push_back(&device);
  }
  if (matches.empty()) throw UsageError("{}", unknown_name("device", wanted, names));
  for (const DeviceInfo* other : matches) {
    if (other->identity == matches[0]->identity) continue;
    throw UsageError("'{}' fits both {} and {}; give an index from hone devices", printable(wanted),
                     matches[0]->identity.name, other->identity.name);
  }
  return *matches[0];
}

}  // namespace

std::vector<DeviceGroup> choose_devices(const std::vector<DeviceInfo>& all,
                                        const DeviceOptions& options) {
  std::vector<DeviceInfo> among = all;
  if (options.platform) {
    std::erase_if(among,
                  [&](const DeviceInfo& device) { return device.platform != *options.platform; });
    if (among.empty()) {
      throw UsageError("there is no platform {} with a device; the last is {} (see hone devices)",
                       *options.platform, all.back().platform);
    }
  }
  if (options.device.empty()) {
    const auto gpu = std::ranges::find_if(
        among, [](const DeviceInfo& device) { return device.identity.type == "GPU"; });
    return {{gpu == among.end() ? among[0] : *gpu}};
  }
  if (lower_case(options.device) != "all") return {{named_device(among, options.device)}};

  std::vector<DeviceGroup> groups;
  for (const DeviceInfo& device : among) {
    const auto same = std::ranges::find_if(
        groups, [&](const DeviceGroup& group) { return group[0].identity == device.identity; });
    if (same == groups.end()) {
      groups.push_back({device});
    } else if ((*same)[0].platform == device.platform) {
      // On another platform it is the same card under a second driver, and has only one row.
      same->push_back(device);
    }
  }
  return groups;
}

PoolOptions pool_options(const std::vector<DeviceGroup>& groups, const DeviceOptions& options,
                         std::int64_t buffer_bytes) {
  constexpr std::int64_t kCompilerBytes = 600 * kMebibyte;
  constexpr std::int64_t kContextBytes = 300 * kMebibyte;
  std::int64_t most =
      static_cast<std::int64_t>(os::memory_bytes()) / 4 * 3 / (kCompilerBytes + 2 * buffer_bytes);
  // AMD's GPUs have hardware queues for about 11 processes, other programs included. Beyond that
  // the driver takes turns among them all, and even idle ones stall a launch.
  constexpr std::int64_t kMostOnAmdGpu = 8;
  PoolOptions pool{1, options.compile_timeout_s, options.run_timeout_s};
  for (const DeviceGroup& group : groups) {
    if (group[0].identity.vendor == "AMD" && !group[0].is_host) {
      most = std::min(most, std::ssize(group) * kMostOnAmdGpu);
      pool.contexts_are_scarce = true;
    }
    // A host device's memory is counted already.
    if (group[0].is_host) continue;
    most = std::min(
        most, std::ssize(group) * (group[0].global_bytes / 4 * 3 / (kContextBytes + buffer_bytes)));
  }
  pool.cores = options.jobs.value_or(os::core_count());
  // Some spare workers keep the cores compiling while others wait for a GPU.
  const bool has_spares =
      !options.jobs &&
      std::ranges::none_of(groups, [](const DeviceGroup& group) { return group[0].is_host; });
  const std::size_t wanted = pool.cores + (has_spares ? (pool.cores + 1) / 2 : 0);
  pool.workers = std::min(wanted, static_cast<std::size_t>(std::max<std::int64_t>(most, 1)));
  if (options.jobs > pool.workers) {
    os::write_error(
        fmt::format("note: --jobs {} is more than the memory or the device allows; using {}\n",
                    wanted, pool.workers));
  }
  return pool;
}

void check_timers(Pool& pool, std::vector<DeviceGroup>& groups,
                  const std::function<void(const std::string&)>& tell) {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const Timer timer = pool.check_timer(i);
    for (DeviceInfo& device : groups[i]) device.timer = timer;
    if (timer != Timer::kHost) continue;
    tell(fmt::format("note: the timer of {} is unsound, so the host's clock times its launches",
                     printable(groups[i][0].identity.name)));
  }
}

std::vector<Precision> parse_precisions(const std::string& text) {
  if (lower_case(text) == "all") return {kPrecisions.begin(), kPrecisions.end()};
  std::set<Precision> named;
  for (const std::string& word : split(text, ',')) named.insert(parse_precision(trim(word)));
  return {named.begin(), named.end()};
}

}  // namespace hone
