#include "tuner/measure/worker/device/opencl.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/driver.hpp"
#include "tuner/measure/worker/device/driver_list.hpp"
#include "tuner/measure/worker/device/timer_check.hpp"

namespace hone {
namespace {

using runtime::query_list;
using runtime::query_number;
using runtime::query_string;
using runtime::query_text;

// Of extensions, which not every cl_ext.h has.
constexpr cl_device_info kAmdTopology = 0x4037;
constexpr cl_device_info kDeviceUuid = 0x106A;

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> found(count);
  if (clGetPlatformIDs(count, found.data(), nullptr) != CL_SUCCESS) return {};
  return found;
}

// Plain handles, since the C++ bindings ask each device questions that it may refuse.
std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  std::vector<cl_device_id> found(count);
  if (status == CL_SUCCESS) {
    status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data(), nullptr);
  }
  if (status != CL_SUCCESS) throw cl::Error(status, "clGetDeviceIDs");
  return found;
}

cl_device_id find_device(const DeviceInfo& wanted) {
  const std::vector<cl_platform_id> all = platforms();
  const std::vector<cl_device_id> devices =
      wanted.platform < all.size() ? devices_of(all[wanted.platform]) : std::vector<cl_device_id>();
  if (wanted.index_in_platform >= devices.size()) throw Error("the device has gone");
  return devices[wanted.index_in_platform];
}

std::string uuid_of(cl_device_id device, const DeviceInfo& info) {
  std::vector<char> bytes;
  if (info.has_extension("cl_khr_device_uuid")) {
    bytes = query_list<char>(clGetDeviceInfo, kDeviceUuid, device);
  } else if (info.has_extension("cl_amd_device_attribute_query")) {
    // Its last three bytes are the bus, device and function; those before are not all set.
    bytes = query_list<char>(clGetDeviceInfo, kAmdTopology, device);
    if (bytes.size() > 3) bytes.erase(bytes.begin(), bytes.end() - 3);
  }
  return bytes.empty() ? "" : fingerprint({bytes.data(), bytes.size()});
}

// A limit that the driver withholds is taken to be that of a small device.
void assume_what_is_missing(DeviceInfo& info, std::vector<std::string>& warnings) {
  const auto warn = [&](std::string_view what, const auto& assumed) {
    warnings.push_back(fmt::format("device {} does not tell its {}, so Hone assumes {}", info.index,
                                   what, assumed));
  };
  const auto assume = [&](std::int64_t& limit, std::string_view what, std::int64_t small) {
    if (limit == 0) warn(what, limit = small);
  };
  if (info.identity.name.empty()) warn("name", info.identity.name = "unnamed");
  assume(info.max_group_size, "largest work-group", 256);
  assume(info.local_bytes, "bytes of local memory", 16 << 10);
  assume(info.max_buffer_bytes, "largest buffer in bytes", 128 << 20);
  assume(info.global_bytes, "bytes of memory", 4 * info.max_buffer_bytes);
  if (info.max_item_sizes.empty()) {
    info.max_item_sizes.assign(3, info.max_group_size);
    warn("longest side of a work-group", info.max_group_size);
  }
}

DeviceInfo inspect(cl_platform_id platform, cl_device_id device) {
  DeviceInfo info;
  info.details = {query_text(device, CL_DEVICE_NAME),
                  query_text(device, CL_DEVICE_VENDOR),
                  query_string(clGetPlatformInfo, CL_PLATFORM_VENDOR, platform),
                  query_string(clGetPlatformInfo, CL_PLATFORM_VERSION, platform),
                  query_text(device, CL_DRIVER_VERSION),
                  query_number<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
                  query_number<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
                  query_text(device, CL_DEVICE_EXTENSIONS)};
  info.identity = runtime::identity_of(device);
  info.uuid = uuid_of(device, info);
  info.is_host = (query_number<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  info.max_group_size = query_number<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  for (const auto side :
       query_list<std::size_t>(clGetDeviceInfo, CL_DEVICE_MAX_WORK_ITEM_SIZES, device)) {
    info.max_item_sizes.push_back(
        static_cast<std::int64_t>(std::min<std::size_t>(side, INT32_MAX)));
  }
  info.local_bytes = query_number<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.global_bytes = query_number<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = query_number<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  return info;
}

}  // namespace

std::string describe(const cl::Error& error) {
  return runtime::describe_failure(error.what(), error.err());
}

cl::NDRange range_of(const std::vector<std::size_t>& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {sizes[0]};
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1])
                           : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

std::vector<DeviceInfo> query_devices(std::vector<std::string>* warnings) {
  const std::vector<cl_platform_id> all = platforms();
  std::vector<std::string> told = explain_missing_drivers(all.size());
  std::vector<std::string> empty_platforms;
  std::vector<DeviceInfo> found;
  for (std::size_t platform = 0; platform < all.size(); ++platform) {
    const std::string name = query_string(clGetPlatformInfo, CL_PLATFORM_NAME, all[platform]);
    std::vector<cl_device_id> devices;
    try {
      devices = devices_of(all[platform]);
      if (devices.empty()) empty_platforms.push_back(name);
    } catch (const cl::Error& error) {
      told.push_back(fmt::format("the platform {} lists no devices: {}", name, describe(error)));
    }
    for (std::size_t i = 0; i < devices.size(); ++i) {
      DeviceInfo& info = found.emplace_back(inspect(all[platform], devices[i]));
      info.index = found.size() - 1;
      info.platform = platform;
      info.index_in_platform = i;
      assume_what_is_missing(info, told);
    }
  }
  // Beside a platform that works, an empty one is usual: Mesa installs two.
  if (found.empty() && !empty_platforms.empty()) {
    told.push_back(fmt::format("{} offers no device; is its hardware there, and may you use it?",
                               join(empty_platforms, " or ")));
  }
  if (warnings != nullptr) *warnings = std::move(told);
  return found;
}

DeviceInfo query_device(cl_device_id device) {
  DeviceInfo info = inspect(
      runtime::query_value<cl_platform_id>(clGetDeviceInfo, CL_DEVICE_PLATFORM, device), device);
  std::vector<std::string> ignored;
  assume_what_is_missing(info, ignored);
  return info;
}

OpenDevice::OpenDevice(const DeviceInfo& wanted, cl_device_id handle) : info(wanted) {
  device = cl::Device(handle != nullptr ? handle : find_device(wanted), true);
  context = cl::Context(device);
  queue = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE);
  if (info.timer == Timer::kToCheck) {
    info.timer = timer_is_sound(*this) ? Timer::kDevice : Timer::kHost;
  }
}

}  // namespace hone
