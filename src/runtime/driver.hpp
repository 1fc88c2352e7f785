#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/device.hpp"
#include "runtime/runtime.hpp"

// Small helpers around OpenCL's C interface. The C++ bindings are no use here, since an application
// may compile them with other settings.
namespace hone::runtime {

// These take one of the clGet...Info functions, the question, and the handles that it is about. A
// question that the driver refuses gives 0, an empty list or an empty text.
template <typename Value, typename Query, typename... Handles>
Value query_value(Query query, cl_uint what, Handles... handles) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  return query(handles..., what, sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Item, typename Query, typename... Handles>
std::vector<Item> query_list(Query query, cl_uint what, Handles... handles) {
  std::size_t size = 0;
  if (query(handles..., what, 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<Item> items(size / sizeof(Item));  // NOLINT(bugprone-sizeof-expression)
  if (query(handles..., what, size, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

template <typename Query, typename... Handles>
std::string query_string(Query query, cl_uint what, Handles... handles) {
  const std::vector<char> text = query_list<char>(query, what, handles...);
  return {text.begin(), std::ranges::find(text, '\0')};
}

inline std::string query_text(cl_device_id device, cl_device_info what) {
  return query_string(clGetDeviceInfo, what, device);
}

template <typename Number>
std::int64_t query_number(cl_device_id device, cl_device_info what) {
  const auto value = query_value<Number>(clGetDeviceInfo, what, device);
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT64_MAX / 4));
}

inline std::size_t size_of(cl_mem buffer) {
  return query_value<std::size_t>(clGetMemObjectInfo, CL_MEM_SIZE, buffer);
}

// By CLBlast's rules, so that one identity finds a device's row in both databases.
Device identity_of(cl_device_id device);

// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe_failure(std::string_view call, cl_int status);

inline void require_success(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(describe_failure(call, status), status);
}

// Whether the same call may succeed later, once the application has freed memory.
inline bool is_lack_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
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
