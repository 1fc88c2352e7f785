// The OpenCL calls that the faulty driver stands in front of.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

#include "tests/faulty_driver/layer/faults.hpp"
#include "tests/faulty_driver/layer/pose.hpp"
#include "tests/faulty_driver/layer/times.hpp"

namespace hone::test {
namespace {

using std::size_t;

const cl_icd_dispatch* real = nullptr;

struct State {
  std::recursive_mutex mutex;
  std::set<cl_mem> buffers;
  std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffer_arguments;
  EventTimes times;
  std::set<cl_program> refused;
  std::vector<std::string> built;
  std::vector<std::string> not_waited_for;
  bool poisoned = false;
  std::string immune_source;
};

// Never destroyed, since the driver is still called while the process exits.
State& state = *new State;
using Lock = std::lock_guard<std::recursive_mutex>;

template <typename Value, typename Query, typename Handle>
Value ask(Query query, Handle handle, cl_uint name) {
  Value value{};
  query(handle, name, sizeof(Value), &value, nullptr);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <typename Query, typename Handle>
std::string ask_text(Query query, Handle handle, cl_uint name) {
  size_t size = 0;
  query(handle, name, 0, nullptr, &size);
  std::string text(size, '\0');
  query(handle, name, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

std::string source_of(cl_program program) {
  return ask_text(real->clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

std::string source_of(cl_kernel kernel) {
  return source_of(ask<cl_program>(real->clGetKernelInfo, kernel, CL_KERNEL_PROGRAM));
}

bool is_cheap() {
  return std::getenv("FAULTY_CHEAP") != nullptr;
}

// Lets the rules of a moment strike for the programs that were noted for it.
cl_int strike_noted(Moment moment, std::vector<std::string>& noted) {
  const Lock lock(state.mutex);
  cl_int error = CL_SUCCESS;
  for (const std::string& source : std::exchange(noted, {})) {
    error = std::min(error, misbehave(striking(moment, source)));
  }
  return error;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
  if (const cl_int error = misbehave(striking(Moment::kStart, ""))) return error;
  for (const cl_device_type posed : posed_numbers(CL_DEVICE_TYPE)) {
    if ((type & (posed | CL_DEVICE_TYPE_DEFAULT)) == 0) return CL_DEVICE_NOT_FOUND;
    type = CL_DEVICE_TYPE_ALL;
  }
  return real->clGetDeviceIDs(platform, type, capacity, devices, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info query, size_t capacity, void* value,
                       size_t* size) {
  if (is_refused(query)) return CL_INVALID_VALUE;
  if (const auto answer = posed_answer(query)) return reply(*answer, capacity, value, size);
  return real->clGetDeviceInfo(device, query, capacity, value, size);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                          void* data, cl_int* status) {
  const std::vector<Rule> rules = striking(Moment::kContext, "");
  cl_int error = misbehave(rules, CL_DEVICE_NOT_AVAILABLE);
  for (const Rule& rule : rules) {
    if (rule.fault == Fault::kFewContexts && !take_place(rule.value))
      error = CL_DEVICE_NOT_AVAILABLE;
  }
  if (error == CL_SUCCESS)
    return real->clCreateContext(properties, count, devices, notify, data, status);
  if (status != nullptr) *status = error;
  return nullptr;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* given, void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  const std::string source = source_of(program);
  std::string options = given != nullptr ? given : "";
  const LoggedCall call("build", options, source);
  cl_int status = misbehave(striking(Moment::kBuild, source), CL_BUILD_PROGRAM_FAILURE);
  // A driver may lack OpenCL C 2.0, but PoCL 3 takes the option.
  if (options.find("-cl-std=CL2.0") != std::string::npos) status = CL_BUILD_PROGRAM_FAILURE;
  const Lock lock(state.mutex);
  if (status != CL_SUCCESS) {
    state.refused.insert(program);
    return status;
  }
  state.refused.erase(program);
  if (is_cheap()) options += " -cl-opt-disable";
  status = real->clBuildProgram(program, count, devices, options.c_str(), notify, data);
  // Registered after the real driver's own handlers, so it runs before them.
  if (state.built.empty()) std::atexit([] { strike_noted(Moment::kTeardown, state.built); });
  state.built.push_back(source);
  return status;
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query,
                      size_t capacity, void* value, size_t* size) {
  const Lock lock(state.mutex);
  if (query == CL_PROGRAM_BUILD_LOG && state.refused.contains(program)) {
    return reply(std::string(kFaultyBuildLog) + '\0', capacity, value, size);
  }
  return real->clGetProgramBuildInfo(program, device, query, capacity, value, size);
}

cl_int get_program_info(cl_program program, cl_program_info query, size_t capacity, void* value,
                        size_t* size) {
  if (!is_cheap() || (query != CL_PROGRAM_BINARY_SIZES && query != CL_PROGRAM_BINARIES)) {
    return real->clGetProgramInfo(program, query, capacity, value, size);
  }
  const auto devices = ask<cl_uint>(real->clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  return reply(std::string(devices * sizeof(size_t), '\0'), capacity,
               query == CL_PROGRAM_BINARY_SIZES ? value : nullptr, size);
}

size_t lowered_limit(cl_kernel kernel, size_t limit) {
  for (const size_t posed : posed_numbers(CL_DEVICE_MAX_WORK_GROUP_SIZE)) {
    limit = std::min(limit, posed);
  }
  return group_limit(Fault::kGroupLimit, source_of(kernel), limit);
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                      size_t capacity, void* value, size_t* size) {
  const cl_int status =
      real->clGetKernelWorkGroupInfo(kernel, device, query, capacity, value, size);
  if (status == CL_SUCCESS && query == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr) {
    size_t& limit = *static_cast<size_t*>(value);
    limit = group_limit(Fault::kUnderstatedLimit, source_of(kernel), lowered_limit(kernel, limit));
  }
  return status;
}

cl_int check_group(cl_kernel kernel, cl_uint dimensions, const size_t* local) {
  if (local == nullptr) return CL_SUCCESS;
  const std::vector<std::uint64_t> sides = posed_numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  size_t items = 1;
  for (size_t i = 0; i < dimensions; ++i) {
    if (i < sides.size() && local[i] > sides[i]) return CL_INVALID_WORK_ITEM_SIZE;
    items *= local[i];
  }
  return lowered_limit(kernel, items) < items ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                     cl_int* status) {
  const Lock lock(state.mutex);
  return *state.buffers.insert(real->clCreateBuffer(context, flags, size, host, status)).first;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  const Lock lock(state.mutex);
  return *state.buffers.insert(real->clCreateSubBuffer(parent, flags, type, region, status)).first;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const Lock lock(state.mutex);
  cl_mem buffer = nullptr;
  if (value != nullptr && size == sizeof(cl_mem)) std::memcpy(&buffer, value, size);
  if (buffer != nullptr && state.buffers.contains(buffer)) {
    state.buffer_arguments[kernel][index] = buffer;
  }
  return real->clSetKernelArg(kernel, index, size, value);
}

std::string content(cl_command_queue queue, cl_mem buffer) {
  std::string bytes(ask<size_t>(real->clGetMemObjectInfo, buffer, CL_MEM_SIZE), '\0');
  real->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                            nullptr);
  return bytes;
}

// A kernel's outputs are known by what its launch changed.
void damage(cl_command_queue queue, cl_mem buffer, const std::string& before, Fault fault) {
  std::string bytes = content(queue, buffer);
  std::vector<size_t> changed;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] != before[at]) changed.push_back(at);
  }
  if (changed.empty()) return;
  if (fault == Fault::kOverrun) {
    bytes.back() = static_cast<char>(bytes.back() + 1);
  } else {
    // This byte makes a huge finite number in every precision.
    const size_t at = changed[changed.size() / 2] / 8 * 8;
    std::memset(&bytes[at], 0x7b, std::min<size_t>(8, bytes.size() - at));
  }
  real->clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                             nullptr);
}

bool is_poisoned(const std::vector<Rule>& rules, const std::string& source) {
  for (const Rule& rule : rules) {
    if (rule.fault == Fault::kPoisonQuietly && !state.poisoned) state.immune_source = source;
    if (rule.fault == Fault::kPoison) state.immune_source.clear();
    state.poisoned |= rule.fault == Fault::kPoison || rule.fault == Fault::kPoisonQuietly;
  }
  return state.poisoned && source != state.immune_source;
}

// Takes the time that a slow device would, and says whether its watchdog ends the launch.
bool meets_watchdog(const std::vector<Rule>& rules, cl_uint dimensions, const size_t* global) {
  constexpr std::chrono::microseconds kPatience(1'200'000);
  const auto rule = std::ranges::find(rules, Fault::kWatchdog, &Rule::fault);
  if (rule == rules.end()) return false;
  const size_t items = std::accumulate(global, global + dimensions, size_t{1}, std::multiplies());
  const std::chrono::microseconds needed(static_cast<std::int64_t>(items) * rule->value);
  std::this_thread::sleep_for(std::min(needed, kPatience));
  return needed > kPatience;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
              cl_event* event) {
  const Lock lock(state.mutex);
  const std::string source = source_of(kernel);
  const LoggedCall call("launch", ask_text(real->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
                        source);
  if (const cl_int error = check_group(kernel, dimensions, local)) return error;
  const std::vector<Rule> rules = striking(Moment::kLaunch, source);
  if (const cl_int error = misbehave(rules)) return error;
  state.poisoned |= meets_watchdog(rules, dimensions, global);
  if (is_poisoned(rules, source)) return CL_OUT_OF_RESOURCES;

  const auto damaging = std::ranges::find_if(rules, [](const Rule& rule) {
    return rule.fault == Fault::kCorrupt || rule.fault == Fault::kOverrun;
  });
  std::map<cl_mem, std::string> before;
  if (damaging != rules.end()) {
    for (const auto& [index, buffer] : state.buffer_arguments[kernel]) {
      before[buffer] = content(queue, buffer);
    }
  }
  const cl_int status = real->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                     local, wait_count, waits, event);
  if (status != CL_SUCCESS) return status;
  real->clFinish(queue);
  for (const auto& [buffer, bytes] : before) damage(queue, buffer, bytes, damaging->fault);
  if (event != nullptr) {
    state.times.add(
        *event, rules,
        ask<cl_ulong>(real->clGetEventProfilingInfo, *event, CL_PROFILING_COMMAND_START),
        ask<cl_ulong>(real->clGetEventProfilingInfo, *event, CL_PROFILING_COMMAND_END));
  }
  state.not_waited_for.push_back(source);
  return CL_SUCCESS;
}

cl_int get_time(cl_event event, cl_profiling_info query, size_t capacity, void* value,
                size_t* size) {
  const cl_int status = real->clGetEventProfilingInfo(event, query, capacity, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  const Lock lock(state.mutex);
  return state.times.falsify(event, query, *static_cast<cl_ulong*>(value));
}

template <auto kFunction, typename... Arguments>
cl_int wait(Arguments... arguments) {
  {
    const Lock lock(state.mutex);
    state.times.end_batch();
  }
  if (const cl_int error = strike_noted(Moment::kWait, state.not_waited_for)) return error;
  return (real->*kFunction)(arguments...);
}

cl_int release_kernel(cl_kernel kernel) {
  const Lock lock(state.mutex);
  if (ask<cl_uint>(real->clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT) == 1) {
    state.buffer_arguments.erase(kernel);
    if (const cl_int error = misbehave(striking(Moment::kRelease, source_of(kernel)))) return error;
  }
  return real->clReleaseKernel(kernel);
}

cl_int release_context(cl_context context) {
  if (ask<cl_uint>(real->clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT) == 1) {
    if (const cl_int error = strike_noted(Moment::kTeardown, state.built)) return error;
  }
  return real->clReleaseContext(context);
}

// Every object of a driver points to its one table of functions, which is changed in place.
void stand_before(cl_icd_dispatch& layer) {
  constexpr size_t kBytesUsed = offsetof(cl_icd_dispatch, clEnqueueFillImage);
  static cl_icd_dispatch original{};
  std::memcpy(&original, &layer, kBytesUsed);
  real = &original;
  const size_t into_page =
      reinterpret_cast<std::uintptr_t>(&layer) % static_cast<size_t>(getpagesize());
  mprotect(reinterpret_cast<char*>(&layer) - into_page, into_page + kBytesUsed,
           PROT_READ | PROT_WRITE);
  layer.clGetDeviceIDs = get_device_ids;
  layer.clGetDeviceInfo = get_device_info;
  layer.clCreateContext = create_context;
  layer.clBuildProgram = build_program;
  layer.clGetProgramBuildInfo = get_build_info;
  layer.clGetProgramInfo = get_program_info;
  layer.clGetKernelWorkGroupInfo = get_group_info;
  layer.clCreateBuffer = create_buffer;
  layer.clCreateSubBuffer = create_sub_buffer;
  layer.clSetKernelArg = set_argument;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clGetEventProfilingInfo = get_time;
  layer.clFinish = wait<&cl_icd_dispatch::clFinish>;
  layer.clWaitForEvents = wait<&cl_icd_dispatch::clWaitForEvents>;
  layer.clEnqueueReadBuffer = wait<&cl_icd_dispatch::clEnqueueReadBuffer>;
  layer.clReleaseKernel = release_kernel;
  layer.clReleaseContext = release_context;
}

// Null if the real driver does not load.
cl_platform_id real_platform() {
  static auto* const platform = []() -> cl_platform_id {
    const char* name = std::getenv("FAULTY_REAL_DRIVER");
    void* driver = name != nullptr ? dlopen(name, RTLD_NOW) : nullptr;
    if (driver == nullptr) return nullptr;
    auto* const find =
        reinterpret_cast<void* (*)(const char*)>(dlsym(driver, "clGetExtensionFunctionAddress"));
    cl_platform_id found = nullptr;
    reinterpret_cast<decltype(&clGetPlatformIDs)>(find("clIcdGetPlatformIDsKHR"))(1, &found,
                                                                                  nullptr);
    if (found != nullptr) stand_before(**reinterpret_cast<cl_icd_dispatch**>(found));
    return found;
  }();
  return platform;
}

}  // namespace
}  // namespace hone::test

// What a loader asks of a driver.

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                              cl_uint* num_platforms) {
  cl_platform_id platform = hone::test::real_platform();
  if (platform == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  if (num_entries > 0 && platforms != nullptr) *platforms = platform;
  if (num_platforms != nullptr) *num_platforms = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  return hone::test::real->clGetPlatformInfo(platform, param_name, param_value_size, param_value,
                                             param_value_size_ret);
}

void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(&clGetPlatformInfo);
  return name == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR)
                                          : nullptr;
}
