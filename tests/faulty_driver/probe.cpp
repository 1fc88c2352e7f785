// A small OpenCL program for testing the faulty driver. It describes the device, then builds and
// launches a kernel for each argument, with "#define ID <argument>", and prints what happened.
// With "--worker" first it leaves that to a second copy of itself.

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "base/os/process.hpp"

namespace {

constexpr std::size_t kItems = 64;
constexpr std::size_t kGroup = 16;

std::string device_text(cl_device_id device, cl_device_info query) {
  std::array<char, 256> text{};
  clGetDeviceInfo(device, query, text.size(), text.data(), nullptr);
  return text.data();
}

void describe(cl_device_id device) {
  cl_device_type type = 0;
  cl_uint major = 0;
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  clGetDeviceInfo(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, nullptr);
  fmt::print("type={} vendor={} board={} major={}\n", type, device_text(device, CL_DEVICE_VENDOR),
             device_text(device, CL_DEVICE_BOARD_NAME_AMD), major);
}

std::string launch(cl_context context, cl_command_queue queue, cl_kernel kernel) {
  std::array<float, 2 * kItems> numbers{};
  cl_mem buffer =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  cl_event event = nullptr;
  const cl_int status =
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &kGroup, 0, nullptr, &event);
  const cl_int waited = clFinish(queue);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers.data(), 0, nullptr,
                      nullptr);
  clReleaseMemObject(buffer);
  if (status != CL_SUCCESS) return fmt::format("launch={}", status);
  cl_long start = 0;
  cl_long end = 0;
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  clReleaseEvent(event);
  return fmt::format("wait={} right={} untouched={} ns={}", waited,
                     std::ranges::count(numbers, 1.0F), std::ranges::count(numbers, 0.0F),
                     end - start);
}

std::string probe(cl_context context, cl_device_id device, cl_command_queue queue,
                  const std::string& id) {
  const std::string source =
      "#define ID " + id + "\nkernel void fill(global float* x) { x[get_global_id(0)] = 1; }\n";
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  std::string outcome;
  if (const cl_int status = clBuildProgram(program, 1, &device, "-w", nullptr, nullptr)) {
    std::array<char, 256> log{};
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
    outcome = fmt::format("build={} {}", status, log.data());
  } else {
    cl_kernel kernel = clCreateKernel(program, "fill", nullptr);
    std::size_t limit = 0;
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                             nullptr);
    outcome = fmt::format("{} limit={}", launch(context, queue, kernel), limit);
    clReleaseKernel(kernel);
  }
  clReleaseProgram(program);
  return outcome;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> ids(argv + 1, argv + argc);
  if (!ids.empty() && ids[0] == "--worker") {
    ids[0] = argv[0];
    hone::os::run(ids);
    return 0;
  }
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 1;
  describe(device);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue =
      clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  for (const std::string& id : ids) {
    fmt::print("{}: {}\n", id, probe(context, device, queue, id));
    std::fflush(stdout);
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
