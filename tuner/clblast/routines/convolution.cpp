#include "tuner/clblast/routines/convolution.hpp"

namespace hone::blas {
namespace {

// One direction of an image.
struct Axis {
  std::size_t patches;
  std::size_t filter;
  std::size_t pad;
  std::size_t stride;
  std::size_t dilation;

  std::size_t pixels() const {
    return (patches - 1) * stride + (filter - 1) * dilation + 1 - 2 * pad;
  }

  // In the padding this is pixels() or more, by wrapping around on the near side.
  std::size_t pixel(std::size_t patch, std::size_t tap) const {
    return patch * stride + tap * dilation - pad;
  }
};

struct Image {
  Image(const Trial& t, std::size_t channel_count, std::size_t rows, std::size_t columns)
      : channels(channel_count),
        y(t.tight ? Axis{rows, 2, 0, 1, 1} : Axis{rows, 3, 1, 2, 1}),
        x(t.tight ? Axis{columns, 2, 0, 1, 1} : Axis{columns, 2, 1, 1, 2}),
        flipped(t.mode == KernelMode::kConvolution) {}

  std::size_t pixels() const { return channels * y.pixels() * x.pixels(); }
  std::size_t patches() const { return y.patches * x.patches; }
  std::size_t taps() const { return channels * y.filter * x.filter; }

  // Visits each entry of the taps by patches matrix with its pixel, unless that is padding.
  template <typename Visit>
  void for_each_entry(const Visit& visit) const {
    const std::size_t area = y.filter * x.filter;
    for (std::size_t tap = 0; tap < taps(); ++tap) {
      const std::size_t within = flipped ? area - 1 - tap % area : tap % area;
      for (std::size_t patch = 0; patch < patches(); ++patch) {
        const std::size_t row = y.pixel(patch / x.patches, within / x.filter);
        const std::size_t column = x.pixel(patch % x.patches, within % x.filter);
        if (row >= y.pixels() || column >= x.pixels()) continue;
        visit(tap * patches() + patch, (tap / area * y.pixels() + row) * x.pixels() + column);
      }
    }
  }

  template <typename... Rest>
  void call(Trial& t, std::size_t terms, const Rest&... rest) const {
    t.call(terms, t.mode, channels, y.pixels(), x.pixels(), y.filter, x.filter, y.pad, x.pad,
           y.stride, x.stride, y.dilation, x.dilation, rest...);
  }

  std::size_t channels;
  Axis y;
  Axis x;
  bool flipped;
};

}  // namespace

void im2col(Trial& t) {
  const Image image(t, 2, t.m, t.n);
  Operand& im = t.block("the image", image.pixels());
  Operand& col = t.block("the columns", image.taps() * image.patches());
  const Matrix pixels = im.matrix();
  Matrix entries(1, image.taps() * image.patches());
  image.for_each_entry(
      [&](std::size_t entry, std::size_t pixel) { entries(0, entry) = pixels(0, pixel); });
  col.expect(entries);
  image.call(t, 1, im.buffer(), im.offset(), col.buffer(), col.offset());
}

void col2im(Trial& t) {
  const Image image(t, 2, t.m, t.n);
  Operand& im = t.block("the image", image.pixels());
  Operand& col = t.block("the columns", image.taps() * image.patches());
  Matrix pixels = im.matrix();
  const Matrix entries = col.matrix();
  image.for_each_entry(
      [&](std::size_t entry, std::size_t pixel) { pixels(0, pixel) += entries(0, entry); });
  im.expect(pixels);
  image.call(t, image.taps(), col.buffer(), col.offset(), im.buffer(), im.offset());
}

void convgemm(Trial& t) {
  const std::size_t batches = 2;
  const Image image(t, t.k, 3, t.m);
  Operand& im = t.block("the image", batches * image.pixels());
  Operand& weights = t.block("the filters", t.n * image.taps());
  Operand& result = t.block("the result", batches * t.n * image.patches());
  const Matrix pixels = im.matrix();
  Matrix filters(t.n, image.taps());
  filters.values = weights.matrix().values;
  Matrix expected(1, 0);
  for (std::size_t batch = 0; batch < batches; ++batch) {
    Matrix entries(image.taps(), image.patches());
    image.for_each_entry([&](std::size_t entry, std::size_t pixel) {
      entries.values[entry] = pixels(0, batch * image.pixels() + pixel);
    });
    const Matrix product = filters * entries;
    expected.values.insert(expected.values.end(), product.values.begin(), product.values.end());
    expected.columns = expected.values.size();
  }
  result.expect(expected);
  image.call(t, image.taps(), t.n, batches, im.buffer(), im.offset(), weights.buffer(),
             weights.offset(), result.buffer(), result.offset());
}

}  // namespace hone::blas
