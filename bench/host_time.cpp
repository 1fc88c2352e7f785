// The host time of a call of gemm through Hone::runtime, without its enqueues: at sizes and offsets
// that the Kernel has seen, at new offsets, and at new sizes.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "runtime/runtime.hpp"

// In place of the loader's, so nothing is launched.
cl_int clEnqueueNDRangeKernel(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*,
                              const size_t*, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}

int main() {
  constexpr int kCalls = 1000;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const auto buffer = [&] { return clCreateBuffer(context, 0, 1 << 24, nullptr, nullptr); };
  const std::vector<cl_mem> buffers = {buffer(), buffer(), buffer()};
  const hone::runtime::Kernel gemm(clCreateCommandQueue(context, device, 0, nullptr), "gemm",
                                   hone::database::Precision::kSingle);

  const auto print_median = [&](const char* what, int size_step, int offset_step) {
    std::vector<double> times;
    for (int i = 0; i < kCalls; ++i) {
      const int offset = i * offset_step;
      const auto start = std::chrono::steady_clock::now();
      gemm.run({{"m", 512},
                {"n", 32 + i * size_step},
                {"k", 512},
                {"alpha", 1},
                {"beta", 0},
                {"a", buffers[0]},
                {"b", buffers[1]},
                {"c", buffers[2]},
                {"a_offset", offset},
                {"b_offset", offset},
                {"c_offset", offset}});
      const std::chrono::duration<double, std::micro> time =
          std::chrono::steady_clock::now() - start;
      times.push_back(time.count());
    }
    std::ranges::sort(times);
    fmt::print("{}: {:.1f} us\n", what, times[kCalls / 2]);
  };
  print_median("the same call", 0, 0);
  print_median("new offsets", 0, 1);
  print_median("a new size", 1, 0);
}
