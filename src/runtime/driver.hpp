#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/device.hpp"
#include "runtime/runtime.hpp"

// Small helpers around OpenCL's C interface. The C++ bindings are no use here, since an application
// may compile them with other settings.
namespace hone::runtime {

// A query that the driver refuses gives no bytes, no text or 0.
std::string query_bytes(cl_device_id device, cl_device_info what);
std::string query_text(cl_device_id device, cl_device_info what);

template <typename Number>
std::int64_t query_number(cl_device_id device, cl_device_info what) {
  Number value = 0;
  if (clGetDeviceInfo(device, what, sizeof value, &value, nullptr) != CL_SUCCESS) return 0;
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT64_MAX / 4));
}

// By CLBlast's rules, so that one identity finds a device's row in both databases.
DeviceIdentity identity_of(cl_device_id device);

// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe_failure(std::string_view call, cl_int status);

inline void require_success(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(describe_failure(call, status), status);
}

struct Release {
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_sampler sampler) const { clReleaseSampler(sampler); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

struct QueueInfo {
  cl_command_queue queue = nullptr;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  bool is_in_order = true;
};

QueueInfo inspect_queue(cl_command_queue queue);

}  // namespace hone::runtime
