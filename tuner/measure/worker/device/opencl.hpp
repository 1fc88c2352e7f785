#pragma once

#include <CL/opencl.hpp>

#include <string>
#include <vector>

#include "tuner/measure/device_info.hpp"

// Everything in this folder calls the driver, and so runs in workers only.
namespace hone {

// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe(const cl::Error& error);

cl::NDRange range_of(const std::vector<std::size_t>& sizes);

// A driver that fails, or refuses a query, hides no other device. It adds a sentence to `warnings`.
std::vector<DeviceInfo> query_devices(std::vector<std::string>* warnings = nullptr);

// Its indices are 0.
DeviceInfo query_device(cl_device_id device);

// With a context of its own.
struct OpenDevice {
  // Without a handle, it is found by its indices.
  explicit OpenDevice(const DeviceInfo& wanted, cl_device_id handle = nullptr);

  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  mutable cl::Kernel spoiler;  // of local memory; built on first use
};

}  // namespace hone
