#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tuner/pool/device_claim.hpp"

namespace hone {

// What every command that uses a device takes.
struct DeviceOptions {
  std::string device;  // an index, part of a name, "all", or empty
  std::optional<std::size_t> platform;
  std::optional<std::size_t> jobs;
  double compile_timeout_s = 60;
  double run_timeout_s = 10;
};

// The devices that the options name, with those of one model and driver in one group.
std::vector<DeviceGroup> choose_devices(const std::vector<DeviceInfo>& all,
                                        const DeviceOptions& options);

// As many workers as cores, or as --jobs says, but no more than the host and the devices have
// memory for when each holds `buffer_bytes`, or than the driver runs well.
PoolOptions pool_options(const std::vector<DeviceGroup>& groups, const DeviceOptions& options,
                         std::int64_t buffer_bytes);

// Sets each device's timer, in `groups` as in the pool, and tells the user of an unsound one.
void check_timers(Pool& pool, std::vector<DeviceGroup>& groups,
                  const std::function<void(const std::string&)>& tell);

// From "32,64" or "all".
std::vector<Precision> parse_precisions(const std::string& text);

}  // namespace hone
