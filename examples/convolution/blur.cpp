// Blurs a test pattern on every OpenCL device, with the parameters that the database has for it.
#include <CL/opencl.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include "blur_tuning.hpp"
#include "runtime/runtime.hpp"

namespace {

using Image = std::vector<float>;

constexpr int kWidth = 641;
constexpr int kHeight = 479;
constexpr int kSide = 7;

Image blurred(const cl::Device& device, const Image& image) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const Image weights(std::size_t{kSide} * kSide, 1.0F / (kSide * kSide));
  Image result(image.size());
  const cl::Buffer input(queue, image.begin(), image.end(), true);
  const cl::Buffer filter(queue, weights.begin(), weights.end(), true);
  const cl::Buffer output(context, CL_MEM_READ_WRITE, result.size() * sizeof(float));

  const hone::runtime::Kernel convolution(queue(), {blur::tuning::tables(), blur::tuning::files()},
                                          "convolution", hone::database::Precision::kSingle);
  const hone::runtime::Row& row = convolution.run({{"width", kWidth},
                                                   {"height", kHeight},
                                                   {"image", input()},
                                                   {"filter", filter()},
                                                   {"result", output()}});
  std::cout << "  " << row.origin << " row: " << row.text << '\n';

  cl::copy(queue, output, result.begin(), result.end());
  return result;
}

// Blurring spreads each lone dot evenly over a square.
bool spreads_dots(const cl::Device& device) {
  constexpr std::size_t kSpacing = 10;
  Image dots(std::size_t{kWidth} * kHeight);
  Image expected(dots.size());
  for (std::size_t top = 0; top + kSide <= kHeight; top += kSpacing) {
    for (std::size_t left = 0; left + kSide <= kWidth; left += kSpacing) {
      dots[(top + kSide / 2) * kWidth + left + kSide / 2] = kSide * kSide;
      for (std::size_t y = top; y < top + kSide; ++y) {
        std::fill_n(&expected[y * kWidth + left], kSide, 1.0F);
      }
    }
  }
  const Image result = blurred(device, dots);
  return std::equal(result.begin(), result.end(), expected.begin(),
                    [](float a, float b) { return std::abs(a - b) < 1e-5F; });
}

bool run_on(const cl::Device& device) {
  std::cout << hone::runtime::identify(device()).name << '\n';
  const bool is_right = spreads_dots(device);
  std::cout << "  the blurred image is " << (is_right ? "right" : "WRONG") << '\n';
  return is_right;
}

}  // namespace

int main() {
  try {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    bool all_right = true;
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) all_right = run_on(device) && all_right;
    }
    return all_right ? 0 : 1;
  } catch (const cl::Error& error) {
    std::cerr << "blur: " << error.what() << " failed with " << error.err() << '\n';
  } catch (const hone::runtime::Error& error) {
    std::cerr << "blur: " << error.what() << '\n';
  }
  return 1;
}
