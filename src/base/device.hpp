#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace hone {

// What a database row is filed under, spelt as CLBlast derives it from the driver.
struct DeviceIdentity {
  std::string vendor;        // "NVIDIA"
  std::string type;          // "CPU", "GPU", "accelerator" or "default"
  std::string architecture;  // "SM9.0", or empty where the driver tells none
  std::string name;          // "NVIDIA H100 80GB HBM3"

  auto operator<=>(const DeviceIdentity&) const = default;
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

  bool operator==(const DeviceDetails&) const = default;
};

}  // namespace hone
