#pragma once

#include <string>
#include <vector>

#include "preload/recording.hpp"

namespace hone {

struct KernelUsage {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t nanoseconds = 0;
  std::vector<const preload::LaunchKind*> kinds;  // the most costly first
};

// The most costly first.
std::vector<KernelUsage> kernels_in(const preload::DeviceLog& log);

// "12.3 kB", and nothing for 0.
std::string bytes_text(std::uint64_t bytes);

// "512 x 512"
std::string sizes_text(const std::array<std::size_t, 3>& sizes, const char* if_none);

// Where the run's time went. Empty if it did nothing with OpenCL.
std::string device_tables(const preload::DeviceLog& log, double seconds);

}  // namespace hone
