// An ordinary OpenCL program with guessed constants, which knows nothing of Hone until it is
// compiled with -DTUNED. See docs/guides/own-kernel.md.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdint>
#include <iostream>
#include <map>
#include <numeric>

#ifdef TUNED
#include "database/kernels/tables.hpp"
#endif

namespace {

using Constants = std::map<std::string, std::int64_t>;

constexpr int kWidth = 1280;
constexpr int kHeight = 720;

constexpr const char* kSource = R"(
kernel void smooth(int width, int height, global const float* image, global float* result) {
  const int x = get_global_id(0);
  const int first = get_global_id(1) * ROWS;
  if (x >= width) return;
  float sum = 0;
  for (int y = first - 8; y < first + 8; ++y) sum += image[clamp(y, 0, height - 1) * width + x];
  for (int y = first; y < min(first + ROWS, height); ++y) {
    sum += image[min(y + 8, height - 1) * width + x];
    result[y * width + x] = sum / 17;
    sum -= image[max(y - 8, 0) * width + x];
  }
})";

Constants constants_for([[maybe_unused]] const cl::Device& device) {
#ifdef TUNED
  const bool is_gpu = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU;
  const auto match =
      hone::database::lookup(smooth::tables(), "smooth", hone::database::Precision::kSingle,
                             {device.getInfo<CL_DEVICE_VENDOR>(), is_gpu ? "GPU" : "CPU", "",
                              device.getInfo<CL_DEVICE_NAME>()});
  if (match) return match->parameters;
#endif
  return {{"ROWS", 1}, {"LOCAL_X", 4}, {"LOCAL_Y", 4}};
}

}  // namespace

int main() {
  const Constants constants = constants_for(cl::Device::getDefault());
  const auto rows = static_cast<std::size_t>(constants.at("ROWS"));
  const auto local_x = static_cast<std::size_t>(constants.at("LOCAL_X"));
  const auto local_y = static_cast<std::size_t>(constants.at("LOCAL_Y"));
  const cl::Program program(kSource);
  program.build(("-D ROWS=" + std::to_string(rows)).c_str());

  std::vector<float> pixels(std::size_t{kWidth} * kHeight);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<float>(i % 251);
  const cl::Buffer image(pixels.begin(), pixels.end(), true);
  const cl::Buffer result(CL_MEM_WRITE_ONLY, pixels.size() * sizeof(float));

  const auto groups = [](std::size_t items, std::size_t each) { return (items + each - 1) / each; };
  const cl::NDRange global(groups(kWidth, local_x) * local_x,
                           groups(kHeight, rows * local_y) * local_y);
  cl::KernelFunctor<int, int, cl::Buffer, cl::Buffer> kernel(program, "smooth");
  for (int frame = 0; frame < 100; ++frame)
    kernel({global, {local_x, local_y}}, kWidth, kHeight, image, result);
  cl::copy(result, pixels.begin(), pixels.end());
  std::cout << "ROWS=" << rows << ", work-group " << local_x << " x " << local_y << ", sum "
            << std::fixed << std::accumulate(pixels.begin(), pixels.end(), 0.0) << '\n';
}
