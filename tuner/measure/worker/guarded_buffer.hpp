#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "family/data/data_spec.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {

// A buffer between two guard regions, or an image, and a pristine copy to restore it from.
class GuardedBuffer {
 public:
  using Sides = std::array<std::size_t, 3>;

  GuardedBuffer(const OpenDevice& device, const BufferSpec& spec, Precision precision,
                std::uint64_t seed);

  // Gives it a length and contents. They stay on the host until restore(). `sides` are an image's.
  void assign(std::size_t size, const Sides& sides,
              const std::function<void(std::span<char>)>& fill);
  // Gives it a length and one element, repeated. This is cheap, as it needs no pristine copy.
  void assign_repeated(std::size_t size, std::string element);

  bool is_still_on_host() const { return !content_.empty(); }
  void restore();
  // From now on, restore() goes back to what it holds now.
  void keep();

  void read(std::size_t offset, std::span<char> into) const;
  // Whether the `most_bytes` from `start` on differ from what restore() gave.
  bool has_changed(std::size_t start, std::size_t most_bytes) const;
  // Which guard region was written to, if any.
  std::optional<std::string> find_overrun() const;

  std::size_t size() const { return size_; }
  const cl::Buffer& buffer() const { return usable_; }
  // What a kernel is given.
  const cl::Memory& memory() const {
    if (image_) return *image_;
    return usable_;
  }

 private:
  void allocate();
  void make_image();
  void copy_from_image() const;

  const OpenDevice& device_;
  const BufferSpec& spec_;
  ElementType type_;
  std::string guards_;  // the one before, then the one after
  std::size_t size_ = 0;
  Sides sides_ = {};
  std::string content_;   // with its guards, until it is uploaded
  std::string repeated_;  // in place of a pristine copy
  bool is_allocated_ = false;
  std::size_t capacity_ = 0;
  cl::Buffer pristine_;
  cl::Buffer whole_;
  cl::Buffer usable_;
  std::shared_ptr<cl::Image> image_;  // null for a plain buffer
};

}  // namespace hone
