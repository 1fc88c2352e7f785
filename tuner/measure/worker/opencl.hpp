#pragma once

#include <CL/opencl.hpp>

#include <string>
#include <vector>

#include "tuner/measure/device_info.hpp"

// Everything in this folder calls the driver, and so runs in worker processes only.
namespace hone {

// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe(const cl::Error& error);

// Empty if there is no platform.
std::vector<DeviceInfo> query_devices();

struct OpenDevice {
  explicit OpenDevice(const DeviceInfo& wanted);

  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
};

}  // namespace hone
