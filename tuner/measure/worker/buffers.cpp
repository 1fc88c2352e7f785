#include "tuner/measure/worker/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/random.hpp"
#include "family/elements.hpp"
#include "family/run_plan.hpp"

namespace hone {
namespace {

// A multiple of any device's alignment for sub-buffers. The guards hold ordinary numbers: with
// NaNs, a stray update in place would leave them as they were.
constexpr std::size_t kGuardBytes = 32768;

}  // namespace

Buffers::Buffers(const OpenDevice& device, const Workload& workload, const NamedValues& sizes)
    : device_(device) {
  const Problem problem = workload.problem(sizes);
  const std::vector<std::size_t> bytes = buffer_bytes(workload.family, problem);
  Random seeds(static_cast<std::uint64_t>(workload.seed));
  for (const BufferSpec& spec : workload.family.buffers) {
    Guarded& buffer = buffers_.emplace_back();
    buffer.spec = &spec;
    buffer.size = bytes[buffers_.size() - 1];
    buffer.content.resize(buffer.size + 2 * kGuardBytes);
    const std::span<char> usable(&buffer.content[kGuardBytes], buffer.size);
    if (spec.integers_below) {
      fill_integers(buffer.content,
                    evaluate_constant(workload.family, *spec.integers_below, problem),
                    seeds.next());
    } else {
      fill_random(buffer.content, workload.precision, seeds.next());
      if (spec.fill == BufferSpec::Fill::kDiagonallyDominant) {
        make_diagonally_dominant(usable, workload.precision);
      }
    }
    if (spec.fill == BufferSpec::Fill::kZero) std::fill(usable.begin(), usable.end(), 0);
    buffer.guards =
        buffer.content.substr(0, kGuardBytes) + buffer.content.substr(kGuardBytes + buffer.size);
    if (spec.role == BufferSpec::Role::kOutput) read_back_.resize(read_back_.size() + buffer.size);
  }
}

void Buffers::upload() {
  for (Guarded& buffer : buffers_) {
    if (buffer.content.empty()) continue;
    const std::size_t whole_size = buffer.content.size();
    buffer.pristine = cl::Buffer(device_.context, CL_MEM_READ_WRITE, whole_size);
    buffer.whole = cl::Buffer(device_.context, CL_MEM_READ_WRITE, whole_size);
    const cl_buffer_region region{kGuardBytes, buffer.size};
    buffer.usable =
        buffer.whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    device_.queue.enqueueWriteBuffer(buffer.pristine, CL_TRUE, 0, whole_size,
                                     buffer.content.data());
    std::string().swap(buffer.content);
  }
}

void Buffers::restore(const Guarded& buffer) {
  device_.queue.enqueueCopyBuffer(buffer.pristine, buffer.whole, 0, 0,
                                  buffer.size + 2 * kGuardBytes);
}

void Buffers::restore_all() {
  upload();
  for (Guarded& buffer : buffers_) restore(buffer);
  device_.queue.finish();
}

void Buffers::restore_outputs() {
  for (Guarded& buffer : buffers_) {
    if (buffer.spec->role == BufferSpec::Role::kOutput) restore(buffer);
  }
  device_.queue.finish();
}

const std::string& Buffers::read_outputs() {
  std::size_t offset = 0;
  for (const Guarded& buffer : buffers_) {
    if (buffer.spec->role != BufferSpec::Role::kOutput) continue;
    device_.queue.enqueueReadBuffer(buffer.whole, CL_TRUE, kGuardBytes, buffer.size,
                                    &read_back_[offset]);
    offset += buffer.size;
  }
  return read_back_;
}

std::vector<Buffers::Output> Buffers::outputs() const {
  std::vector<Output> found;
  std::size_t offset = 0;
  for (const Guarded& buffer : buffers_) {
    if (buffer.spec->role != BufferSpec::Role::kOutput) continue;
    found.push_back({buffer.spec, offset, buffer.size});
    offset += buffer.size;
  }
  return found;
}

std::optional<std::string> Buffers::find_overrun() const {
  std::string guards(2 * kGuardBytes, '\0');
  for (const Guarded& buffer : buffers_) {
    device_.queue.enqueueReadBuffer(buffer.whole, CL_TRUE, 0, kGuardBytes, guards.data());
    device_.queue.enqueueReadBuffer(buffer.whole, CL_TRUE, kGuardBytes + buffer.size, kGuardBytes,
                                    &guards[kGuardBytes]);
    if (guards == buffer.guards) continue;
    const bool before = guards.compare(0, kGuardBytes, buffer.guards, 0, kGuardBytes) != 0;
    return fmt::format("it wrote {} of the buffer {}", before ? "before the start" : "past the end",
                       buffer.spec->name);
  }
  return std::nullopt;
}

}  // namespace hone
