#include "runtime/scratch.hpp"

#include <algorithm>

namespace hone::runtime {

Owned<cl_mem> make_buffer(cl_context context, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status));
  require_success(status, "clCreateBuffer");
  return buffer;
}

cl_mem Scratch::reserve(std::size_t index, std::size_t bytes) {
  if (buffers_.size() <= index) buffers_.resize(index + 1);
  // OpenCL keeps a released buffer until the launches that use it are over.
  if (buffers_[index].second < bytes) buffers_[index] = {make_buffer(queue_.context, bytes), bytes};
  return buffers_[index].first.get();
}

void Scratch::hold_until(cl_event event) {
  clRetainEvent(event);
  last_use_.reset(event);
}

bool Scratch::is_free_for(const QueueInfo& queue) const {
  // A new queue can have a released one's handle only when all of that one's work is over.
  if (queue_.is_in_order) return queue_.queue == queue.queue;
  cl_int status = CL_QUEUED;
  if (last_use_)
    clGetEventInfo(last_use_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                   nullptr);
  return !last_use_ || status == CL_COMPLETE;
}

Scratch& ScratchPool::take(const QueueInfo& queue) {
  constexpr std::size_t kMostKept = 8;
  const auto unused =
      std::ranges::find_if(recent_, [&](const Scratch& kept) { return kept.is_free_for(queue); });
  if (unused != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, unused);
  } else {
    if (recent_.size() == kMostKept) recent_.pop_back();
    recent_.emplace_front();
  }
  recent_.front().queue_ = queue;
  recent_.front().last_use_.reset();
  return recent_.front();
}

}  // namespace hone::runtime
