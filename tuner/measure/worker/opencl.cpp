#include "tuner/measure/worker/opencl.hpp"

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

// Of vendors' extensions, which not every cl_ext.h has.
constexpr cl_device_info kNvidiaMajor = 0x4000;
constexpr cl_device_info kNvidiaMinor = 0x4001;
constexpr cl_device_info kAmdTopology = 0x4037;
constexpr cl_device_info kAmdBoardName = 0x4038;
constexpr cl_device_info kDeviceUuid = 0x106A;

std::vector<cl::Platform> platforms() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl::Platform> found;
  cl::Platform::get(&found);
  return found;
}

// A platform whose hardware is absent or broken must not hide the others.
std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> found;
  try {
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
  } catch (const cl::Error&) {
    return {};
  }
  return found;
}

// Empty if the driver does not answer.
std::string query_bytes(const cl::Device& device, cl_device_info what) {
  std::size_t size = 0;
  if (clGetDeviceInfo(device(), what, 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string bytes(size, '\0');
  return clGetDeviceInfo(device(), what, size, bytes.data(), nullptr) == CL_SUCCESS ? bytes : "";
}

std::string query_text(const cl::Device& device, cl_device_info what) {
  const std::string bytes = query_bytes(device, what);
  return bytes.substr(0, bytes.find('\0'));
}

template <typename Number>
std::int64_t query_number(const cl::Device& device, cl_device_info what) {
  Number value = 0;
  device.getInfo(what, &value);
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, INT64_MAX / 4));
}

std::string renamed(const std::string& name, const std::map<std::string, std::string>& renames) {
  const auto found = renames.find(name);
  return found == renames.end() ? name : found->second;
}

// By CLBlast's rules, so that one identity finds a device's row in both databases.
DeviceIdentity identify(const cl::Device& device, const DeviceInfo& info) {
  DeviceIdentity identity;
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  identity.type = type == CL_DEVICE_TYPE_CPU           ? "CPU"
                  : type == CL_DEVICE_TYPE_GPU         ? "GPU"
                  : type == CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                       : "default";
  identity.vendor = renamed(info.details.reported_vendor, {{"Intel(R) Corporation", "Intel"},
                                                           {"GenuineIntel", "Intel"},
                                                           {"Advanced Micro Devices, Inc.", "AMD"},
                                                           {"NVIDIA Corporation", "NVIDIA"}});
  const bool amd_queries = info.has_extension("cl_amd_device_attribute_query");
  if (info.has_extension("cl_nv_device_attribute_query")) {
    identity.architecture = fmt::format("SM{}.{}", query_number<cl_uint>(device, kNvidiaMajor),
                                        query_number<cl_uint>(device, kNvidiaMinor));
  } else if (amd_queries) {
    identity.architecture =
        renamed(info.details.reported_name, {{"gfx803", "Fiji"}, {"gfx900", "Vega"}});
  } else if (identity.vendor == "QUALCOMM" && identity.type == "GPU") {
    identity.architecture = query_text(device, CL_DEVICE_OPENCL_C_VERSION);
  }
  if (amd_queries) identity.name = query_text(device, kAmdBoardName);
  if (identity.name.empty()) identity.name = info.details.reported_name;
  constexpr std::string_view kPoclPrefix = "pthread-";
  if (const std::size_t at = identity.name.find(kPoclPrefix); at != std::string::npos) {
    identity.name.erase(at, kPoclPrefix.size());
  }
  return identity;
}

DeviceInfo inspect(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.details = {query_text(device, CL_DEVICE_NAME),
                  query_text(device, CL_DEVICE_VENDOR),
                  platform.getInfo<CL_PLATFORM_VENDOR>(),
                  platform.getInfo<CL_PLATFORM_VERSION>(),
                  query_text(device, CL_DRIVER_VERSION),
                  query_number<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
                  query_number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)};
  info.extensions = query_text(device, CL_DEVICE_EXTENSIONS);
  info.identity = identify(device, info);
  if (info.has_extension("cl_khr_device_uuid")) {
    info.uuid = fingerprint(query_bytes(device, kDeviceUuid));
  } else if (info.has_extension("cl_amd_device_attribute_query")) {
    // Its last three bytes are the bus, device and function; those before are not all set.
    const std::string topology = query_bytes(device, kAmdTopology);
    if (topology.size() >= 3) info.uuid = fingerprint(topology.substr(topology.size() - 3));
  }
  info.is_host = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  info.max_group_size = query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  for (const std::size_t size : device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()) {
    info.max_item_sizes.push_back(
        static_cast<std::int64_t>(std::min<std::size_t>(size, INT32_MAX)));
  }
  info.local_bytes = query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.global_bytes = query_number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = query_number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  return info;
}

}  // namespace

std::string describe(const cl::Error& error) {
#define HONE_NAMED(code) \
  { code, #code }
  static const std::map<cl_int, const char*> kNames = {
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
      HONE_NAMED(CL_INVALID_BUFFER_SIZE),
      HONE_NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef HONE_NAMED
  const auto name = kNames.find(error.err());
  return fmt::format("{} failed with {} ({})", error.what(),
                     name == kNames.end() ? "an error" : name->second, error.err());
}

std::vector<DeviceInfo> query_devices() {
  std::vector<DeviceInfo> found;
  const std::vector<cl::Platform> all = platforms();
  for (std::size_t platform = 0; platform < all.size(); ++platform) {
    std::size_t index_in_platform = 0;
    for (const cl::Device& device : devices_of(all[platform])) {
      DeviceInfo& info = found.emplace_back(inspect(all[platform], device));
      info.index = found.size() - 1;
      info.platform = platform;
      info.index_in_platform = index_in_platform++;
    }
  }
  return found;
}

OpenDevice::OpenDevice(const DeviceInfo& wanted) : info(wanted) {
  const std::vector<cl::Platform> all = platforms();
  const std::vector<cl::Device> devices =
      wanted.platform < all.size() ? devices_of(all[wanted.platform]) : std::vector<cl::Device>();
  if (wanted.index_in_platform >= devices.size()) throw Error("the device has gone");
  device = devices[wanted.index_in_platform];
  context = cl::Context(device);
  queue = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
}

}  // namespace hone
