#pragma once

#include <cstdint>
#include <string>

#include "database/lookup_device.hpp"

namespace hone {

using database::Device;

// What a description's expressions can ask about the device.
struct DeviceFacts {
  Device identity;
  std::string extensions;  // as the driver lists them
};

// What a result records about the device beside its identity, as the driver spells it.
struct DeviceDetails {
  std::string reported_name;
  std::string reported_vendor;
  std::string platform_vendor;
  std::string platform_version;
  std::string driver_version;
  std::int64_t clock_mhz = 0;
  std::int64_t compute_units = 0;
  std::string extensions = {};

  bool operator==(const DeviceDetails&) const = default;
};

}  // namespace hone
