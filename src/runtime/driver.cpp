#include "runtime/driver.hpp"

#include <fmt/core.h>

#include <utility>

namespace hone::runtime {
namespace {

// Of vendors' extensions, which not every cl_ext.h has.
constexpr cl_device_info kNvidiaMajor = 0x4000;
constexpr cl_device_info kNvidiaMinor = 0x4001;
constexpr cl_device_info kAmdBoardName = 0x4038;

}  // namespace

Device identity_of(cl_device_id device) {
  Device identity;
  const std::int64_t type = query_number<cl_device_type>(device, CL_DEVICE_TYPE);
  identity.type = type == CL_DEVICE_TYPE_CPU           ? "CPU"
                  : type == CL_DEVICE_TYPE_GPU         ? "GPU"
                  : type == CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                       : "default";
  identity.vendor = database::short_vendor(query_text(device, CL_DEVICE_VENDOR));
  const std::string reported_name = query_text(device, CL_DEVICE_NAME);
  const std::string extensions = query_text(device, CL_DEVICE_EXTENSIONS);
  const bool amd_queries = extensions.find("cl_amd_device_attribute_query") != std::string::npos;
  if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    if (const std::int64_t major = query_number<cl_uint>(device, kNvidiaMajor); major > 0) {
      identity.architecture =
          fmt::format("SM{}.{}", major, query_number<cl_uint>(device, kNvidiaMinor));
    }
  } else if (amd_queries) {
    identity.architecture = reported_name;
    if (reported_name == "gfx803") identity.architecture = "Fiji";
    if (reported_name == "gfx900") identity.architecture = "Vega";
  } else if (identity.vendor == "QUALCOMM" && identity.type == "GPU") {
    identity.architecture = query_text(device, CL_DEVICE_OPENCL_C_VERSION);
  }
  if (amd_queries) identity.name = query_text(device, kAmdBoardName);
  if (identity.name.empty()) identity.name = reported_name;
  constexpr std::string_view kPoclPrefix = "pthread-";
  if (const std::size_t at = identity.name.find(kPoclPrefix); at != std::string::npos) {
    identity.name.erase(at, kPoclPrefix.size());
  }
  return identity;
}

database::Device identify(cl_device_id device) {
  const Device identity = identity_of(device);
  return {identity.vendor, identity.type, identity.architecture, identity.name};
}

std::string describe_failure(std::string_view call, cl_int status) {
#define HONE_NAMED(code) \
  { code, #code }
  static constexpr std::pair<cl_int, const char*> kNames[] = {
      HONE_NAMED(CL_DEVICE_NOT_AVAILABLE),
      HONE_NAMED(CL_COMPILER_NOT_AVAILABLE),
      HONE_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      HONE_NAMED(CL_OUT_OF_RESOURCES),
      HONE_NAMED(CL_OUT_OF_HOST_MEMORY),
      HONE_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      HONE_NAMED(CL_BUILD_PROGRAM_FAILURE),
      HONE_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      HONE_NAMED(CL_INVALID_VALUE),
      HONE_NAMED(CL_INVALID_CONTEXT),
      HONE_NAMED(CL_INVALID_COMMAND_QUEUE),
      HONE_NAMED(CL_INVALID_MEM_OBJECT),
      HONE_NAMED(CL_INVALID_BUILD_OPTIONS),
      HONE_NAMED(CL_INVALID_KERNEL_NAME),
      HONE_NAMED(CL_INVALID_ARG_INDEX),
      HONE_NAMED(CL_INVALID_ARG_VALUE),
      HONE_NAMED(CL_INVALID_ARG_SIZE),
      HONE_NAMED(CL_INVALID_KERNEL_ARGS),
      HONE_NAMED(CL_INVALID_WORK_GROUP_SIZE),
      HONE_NAMED(CL_INVALID_WORK_ITEM_SIZE),
      HONE_NAMED(CL_INVALID_EVENT_WAIT_LIST),
      HONE_NAMED(CL_INVALID_BUFFER_SIZE),
      HONE_NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef HONE_NAMED
  const auto* name = std::ranges::find(kNames, status, &std::pair<cl_int, const char*>::first);
  return fmt::format("{} failed with {} ({})", call,
                     name == std::end(kNames) ? "an error" : name->second, status);
}

QueueInfo inspect_queue(cl_command_queue queue) {
  const auto properties =
      query_value<cl_command_queue_properties>(clGetCommandQueueInfo, CL_QUEUE_PROPERTIES, queue);
  const QueueInfo info{queue,
                       query_value<cl_context>(clGetCommandQueueInfo, CL_QUEUE_CONTEXT, queue),
                       query_value<cl_device_id>(clGetCommandQueueInfo, CL_QUEUE_DEVICE, queue),
                       (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0};
  if (info.device == nullptr) throw Error("the queue is not valid", CL_INVALID_COMMAND_QUEUE);
  return info;
}

}  // namespace hone::runtime
