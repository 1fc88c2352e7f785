#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "base/device.hpp"
#include "base/json.hpp"
#include "family/precision.hpp"
#include "tuner/measure/settings.hpp"

namespace hone {

// Whose clock times a device's launches.
enum class Timer {
  kDevice,
  kHost,     // as the device's own is unsound
  kToCheck,  // the worker that opens the device finds out
};

// All that the coordinator knows of a device, since it never calls the driver itself.
struct DeviceInfo {
  std::size_t index = 0;  // over all platforms
  std::size_t platform = 0;
  std::size_t index_in_platform = 0;
  Device identity;
  DeviceDetails details;
  std::string uuid;      // empty if the driver tells none
  bool is_host = false;  // it computes on the cores that also compile
  std::int64_t max_group_size = 0;
  std::vector<std::int64_t> max_item_sizes;
  std::int64_t local_bytes = 0;
  std::int64_t global_bytes = 0;
  std::int64_t max_buffer_bytes = 0;
  Timer timer = Timer::kDevice;

  const Settings& settings() const { return is_host ? kCpuSettings : kGpuSettings; }
  DeviceFacts facts() const { return {identity, details.extensions}; }
  bool has_extension(std::string_view name) const;
  bool computes_in(Precision precision) const;
};

// For the messages to workers, where one list of a type's fields serves for writing and reading.
template <typename Field>
void read_field(const JsonValue& json, Field& field) {
  if constexpr (std::is_same_v<Field, std::string>) {
    field = json.text();
  } else if constexpr (std::is_same_v<Field, bool>) {
    field = json.boolean();
  } else {
    field = static_cast<Field>(json.integer());
  }
}

Json to_json(const DeviceInfo& device);
DeviceInfo device_info_from(const JsonValue& json);

}  // namespace hone
