#pragma once

#include "tests/kernels/trial.hpp"

namespace hone::test {

inline const NamedValues kSmallConvolution = {
    {"channels", 3}, {"height", 9},      {"width", 8},      {"kernel_h", 2},
    {"kernel_w", 3}, {"num_kernels", 5}, {"batch_count", 2}};

// How a filter moves along one side of the image.
struct Sweep {
  int outputs = 0;
  int pad = 0;
  int stride = 1;
  int dilation = 1;

  int pixel(int output, int tap) const { return output * stride + tap * dilation - pad; }
};

struct Convolution {
  int images = 2;
  int filters = 5;
  Sweep down{8};
  Sweep across{6};
};

// One output for images and filters of the shape in kSmallConvolution.
inline Number filter_pixel(const Number* image, const Number* filter, const Convolution& how, int y,
                           int x) {
  Number sum;
  for (int tap = 0; tap < 3 * 2 * 3; ++tap) {
    const int row = how.down.pixel(y, tap / 3 % 2);
    const int column = how.across.pixel(x, tap % 3);
    if (row < 0 || row >= 9 || column < 0 || column >= 8) continue;
    sum += filter[tap] * image[(tap / 6 * 9 + row) * 8 + column];
  }
  return sum;
}

inline Numbers convolve(const Numbers& images, const Numbers& weights, const Convolution& how) {
  Numbers result;
  for (int image = 0; image < how.images; ++image) {
    for (int filter = 0; filter < how.filters; ++filter) {
      for (int pixel = 0; pixel < how.down.outputs * how.across.outputs; ++pixel) {
        result.push_back(filter_pixel(&images.at(static_cast<std::size_t>(image) * 3 * 9 * 8),
                                      &weights.at(static_cast<std::size_t>(filter) * 3 * 2 * 3),
                                      how, pixel / how.across.outputs, pixel % how.across.outputs));
      }
    }
  }
  return result;
}

}  // namespace hone::test
