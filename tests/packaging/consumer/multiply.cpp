#include <runtime/runtime.hpp>

#include <iostream>
#include <vector>

// Succeeds if Hone::runtime computes c = 2 a' b on the first device.
int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const auto buffer = [&](std::vector<float> numbers) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, numbers.size() * sizeof(float),
                          numbers.data(), nullptr);
  };
  const std::size_t m = 2;
  const int n = 1;
  const long k = 3;
  cl_mem a = buffer({1, 2, 3, 4, 5, 6});
  cl_mem b = buffer({1, 10, 100});
  cl_mem c = buffer({7, 7});

  hone::runtime::Kernel gemm(queue, "gemm", hone::database::Precision::kSingle);
  // Cancelled at once, which is enough to show that the tuner is linked.
  gemm.tune({{"m", m}, {"n", n}, {"k", k}}, 60, [](const auto&) { return false; });
  gemm.run({{"m", m},
            {"n", n},
            {"k", k},
            {"transpose_a", 1},
            {"transpose_b", 0},
            {"alpha", 2.0},
            {"beta", 0.0},
            {"a", a},
            {"b", b},
            {"c", c}});

  std::vector<float> product(2);
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, 2 * sizeof(float), product.data(), 0, nullptr, nullptr);
  std::cout << product[0] << ' ' << product[1] << '\n';
  for (cl_mem made : {a, b, c}) clReleaseMemObject(made);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return product == std::vector<float>{642, 1308} ? 0 : 1;
}
