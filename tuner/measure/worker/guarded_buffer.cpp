#include "tuner/measure/worker/guarded_buffer.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "family/data/contents.hpp"

namespace hone {
namespace {

// A multiple of any device's alignment for sub-buffers.
constexpr std::size_t kGuardBytes = 32768;

cl::ImageFormat image_format(ElementType type, bool is_normalized) {
  // In the order of Component. No image holds longs or doubles.
  constexpr std::array<cl_channel_type, 10> kPlain = {CL_SIGNED_INT8,
                                                      CL_UNSIGNED_INT8,
                                                      CL_SIGNED_INT16,
                                                      CL_UNSIGNED_INT16,
                                                      CL_SIGNED_INT32,
                                                      CL_UNSIGNED_INT32,
                                                      0,
                                                      0,
                                                      CL_HALF_FLOAT,
                                                      CL_FLOAT};
  constexpr std::array<cl_channel_type, 4> kNormalized = {CL_SNORM_INT8, CL_UNORM_INT8,
                                                          CL_SNORM_INT16, CL_UNORM_INT16};
  constexpr std::array<cl_channel_order, 3> kOrders = {CL_R, CL_RG, CL_RGBA};
  const auto component = static_cast<std::size_t>(type.component);
  return {kOrders.at(type.width / 2),
          is_normalized ? kNormalized.at(component) : kPlain.at(component)};
}

}  // namespace

GuardedBuffer::GuardedBuffer(const OpenDevice& device, const BufferSpec& spec, Precision precision,
                             std::uint64_t seed)
    : device_(device), spec_(spec), type_(spec.type_in(precision)), guards_(2 * kGuardBytes, '\0') {
  fill_guard(guards_, type_, seed);
}

void GuardedBuffer::assign(std::size_t size, const Sides& sides,
                           const std::function<void(std::span<char>)>& fill) {
  size_ = size;
  sides_ = sides;
  is_allocated_ = false;
  content_ = guards_;
  content_.insert(kGuardBytes, size, '\0');
  fill({&content_[kGuardBytes], size});
}

void GuardedBuffer::assign_repeated(std::size_t size, std::string element) {
  size_ = size;
  repeated_ = std::move(element);
  is_allocated_ = false;
}

void GuardedBuffer::allocate() {
  const std::size_t whole_size = size_ + 2 * kGuardBytes;
  if (whole_size > capacity_) {
    usable_ = whole_ = pristine_ = cl::Buffer();
    whole_ = cl::Buffer(device_.context, CL_MEM_READ_WRITE, whole_size);
    if (repeated_.empty()) pristine_ = cl::Buffer(device_.context, CL_MEM_READ_WRITE, whole_size);
    capacity_ = whole_size;
  }
  // OpenCL has no empty buffers.
  const cl_buffer_region region{kGuardBytes, std::max(size_, type_.bytes())};
  usable_ = whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  if (!spec_.image.empty()) make_image();
  if (repeated_.empty()) {
    device_.queue.enqueueWriteBuffer(pristine_, CL_TRUE, 0, whole_size, content_.data());
    std::string().swap(content_);
  }
  is_allocated_ = true;
}

void GuardedBuffer::make_image() {
  const cl::ImageFormat format = image_format(type_, spec_.is_normalized);
  const auto [width, height, depth] = sides_;
  try {
    if (spec_.image.size() == 2) {
      image_ =
          std::make_shared<cl::Image2D>(device_.context, CL_MEM_READ_WRITE, format, width, height);
    } else {
      image_ = std::make_shared<cl::Image3D>(device_.context, CL_MEM_READ_WRITE, format, width,
                                             height, depth);
    }
  } catch (const cl::Error& error) {
    throw Error("the device does not make the image {}, of {}x{}x{} pixels of {}: {}", spec_.name,
                width, height, depth, type_.name(), describe(error));
  }
}

void GuardedBuffer::restore() {
  if (!is_allocated_) allocate();
  const cl::CommandQueue& queue = device_.queue;
  if (!repeated_.empty()) {
    queue.enqueueWriteBuffer(whole_, CL_FALSE, 0, kGuardBytes, guards_.data());
    queue.enqueueWriteBuffer(whole_, CL_FALSE, kGuardBytes + size_, kGuardBytes,
                             &guards_[kGuardBytes]);
    if (size_ == 0) return;
    const cl_int status = clEnqueueFillBuffer(queue(), whole_(), repeated_.data(), repeated_.size(),
                                              kGuardBytes, size_, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueFillBuffer");
    return;
  }
  queue.enqueueCopyBuffer(pristine_, whole_, 0, 0, size_ + 2 * kGuardBytes);
  if (image_) queue.enqueueCopyBufferToImage(whole_, *image_, kGuardBytes, Sides{}, sides_);
}

void GuardedBuffer::copy_from_image() const {
  if (image_) device_.queue.enqueueCopyImageToBuffer(*image_, whole_, Sides{}, sides_, kGuardBytes);
}

void GuardedBuffer::keep() {
  copy_from_image();
  device_.queue.enqueueCopyBuffer(whole_, pristine_, 0, 0, size_ + 2 * kGuardBytes);
}

void GuardedBuffer::read(std::size_t offset, std::span<char> into) const {
  if (into.empty()) return;
  copy_from_image();
  device_.queue.enqueueReadBuffer(whole_, CL_TRUE, kGuardBytes + offset, into.size(), into.data());
}

bool GuardedBuffer::has_changed(std::size_t start, std::size_t most_bytes) const {
  copy_from_image();
  const std::size_t end = start + std::min(size_ - start, most_bytes);
  std::string now;
  std::string before;
  // In pieces that stay in the processor's cache.
  for (std::size_t offset = start; offset < end && now == before; offset += now.size()) {
    now.resize(std::min(end - offset, kMebibyte));
    before.resize(now.size());
    device_.queue.enqueueReadBuffer(whole_, CL_TRUE, kGuardBytes + offset, now.size(), now.data());
    device_.queue.enqueueReadBuffer(pristine_, CL_TRUE, kGuardBytes + offset, now.size(),
                                    before.data());
  }
  return now != before;
}

std::optional<std::string> GuardedBuffer::find_overrun() const {
  std::string guards(2 * kGuardBytes, '\0');
  device_.queue.enqueueReadBuffer(whole_, CL_TRUE, 0, kGuardBytes, guards.data());
  device_.queue.enqueueReadBuffer(whole_, CL_TRUE, kGuardBytes + size_, kGuardBytes,
                                  &guards[kGuardBytes]);
  if (guards == guards_) return std::nullopt;
  const bool before = guards.compare(0, kGuardBytes, guards_, 0, kGuardBytes) != 0;
  return fmt::format("it wrote {} of the buffer {}", before ? "before the start" : "past the end",
                     spec_.name);
}

}  // namespace hone
