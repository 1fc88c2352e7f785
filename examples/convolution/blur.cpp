// Blurs a test pattern on every OpenCL device, with the parameters that the database has for it.
#include <CL/opencl.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "blur_tuning.hpp"
#include "identify.hpp"

namespace {

using Image = std::vector<float>;
using Parameters = std::map<std::string, std::int64_t>;

constexpr int kWidth = 641;
constexpr int kHeight = 479;
constexpr int kSide = 7;
constexpr const char* kSource =
#include "convolution.inc"
    ;

Image blurred(const cl::Device& device, const Parameters& parameters, const Image& image) {
  // The kernel gets its parameters as it did when it was tuned: as defines.
  std::string options;
  for (const auto& [name, value] : parameters) {
    options += " -D" + name + "=" + std::to_string(value);
  }
  const cl::Context context(device);
  cl::Program program(context, kSource);
  program.build(options.c_str());

  cl::CommandQueue queue(context, device);
  const Image filter(std::size_t{kSide} * kSide, 1.0F / (kSide * kSide));
  Image result(image.size());
  const cl::Buffer output(context, CL_MEM_WRITE_ONLY, result.size() * sizeof(float));

  // As family.json launches it, with the global sizes rounded up to whole work-groups.
  const auto parameter = [&](const char* name) { return std::size_t(parameters.at(name)); };
  const auto ceil_div = [](std::size_t a, std::size_t b) { return (a + b - 1) / b; };
  const cl::NDRange local(parameter("GROUP_X"), parameter("GROUP_Y"));
  const cl::NDRange global(ceil_div(kWidth, local[0]) * local[0],
                           ceil_div(kHeight, local[1] * parameter("ROWS_PER_ITEM")) * local[1]);
  cl::KernelFunctor<int, int, cl::Buffer, cl::Buffer, cl::Buffer> convolve(program, "convolve");
  convolve(cl::EnqueueArgs(queue, global, local), kWidth, kHeight,
           cl::Buffer(queue, image.begin(), image.end(), true),
           cl::Buffer(queue, filter.begin(), filter.end(), true), output);
  cl::copy(queue, output, result.begin(), result.end());
  return result;
}

// Blurring spreads each lone dot evenly over a square.
bool spreads_dots(const cl::Device& device, const Parameters& parameters) {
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
  const Image result = blurred(device, parameters, dots);
  return std::equal(result.begin(), result.end(), expected.begin(),
                    [](float a, float b) { return std::abs(a - b) < 1e-5F; });
}

bool run_on(const cl::Device& device) {
  namespace database = hone::database;
  const database::Device identity = blur::identify(device);
  const database::Match match =
      lookup(blur::tuning::tables(), "convolution", database::Precision::kSingle, identity).value();

  std::cout << identity.name << "\n  " << name_of(match.level) << " row:";
  for (const auto& [name, value] : match.parameters) std::cout << ' ' << name << '=' << value;
  const bool is_right = spreads_dots(device, match.parameters);
  std::cout << "\n  the blurred image is " << (is_right ? "right" : "WRONG") << '\n';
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
    return 1;
  }
}
