#include "runtime/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hone::runtime {
namespace {

std::size_t image_bytes(cl_mem image) {
  std::size_t bytes = 1;
  for (const cl_uint what : std::initializer_list<cl_uint>{CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_WIDTH,
                                                           CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH}) {
    bytes *= std::max<std::size_t>(query_value<std::size_t>(clGetImageInfo, what, image), 1);
  }
  return bytes;
}

void check_buffer(const BufferSpec& spec, cl_mem buffer, std::size_t needed, cl_context context) {
  if (buffer == nullptr) {
    if (needed == 0 || (spec.role == BufferSpec::Role::kScratch && spec.image.empty())) return;
    refuse("the buffer " + spec.name + " is missing");
  }
  if (query_value<cl_context>(clGetMemObjectInfo, CL_MEM_CONTEXT, buffer) != context) {
    refuse(spec.name + " is not a buffer of the queue's context");
  }
  const auto bytes = spec.image.empty()
                         ? query_value<std::size_t>(clGetMemObjectInfo, CL_MEM_SIZE, buffer)
                         : image_bytes(buffer);
  if (bytes < needed) {
    refuse(fmt::format("the buffer {} has {} bytes, and these sizes need {}", spec.name, bytes,
                       needed));
  }
}

}  // namespace

void check_call(const Plan& plan, const Call& call, cl_context context) {
  for (const Step& step : plan.steps) call.require_scalars_of(step.launch.index);
  for (const auto& [index, bytes] : plan.buffer_bytes) {
    check_buffer(call.family.buffers[index], call.buffers[index], bytes, context);
  }
  check_overlap(plan, call);
}

Submission::~Submission() {
  if (!last_) return;
  if (!queue_.is_in_order) {
    if (scratch_ != nullptr) scratch_->hold_until(last_.get());
    // The caller gets no event, so this keeps its next commands behind what was enqueued.
    if (!is_whole_) clEnqueueBarrierWithWaitList(queue_.queue, 0, nullptr, nullptr);
  }
  if (is_whole_ && order_.event != nullptr) *order_.event = last_.release();
}

template <typename Command>
void Submission::add(const char* name, bool is_last, Command command) {
  cl_event before = last_.get();
  const std::span<const cl_event> waits =
      before != nullptr ? std::span<const cl_event>(&before, 1) : std::span(order_.wait_list);
  const bool needs_event = !queue_.is_in_order || (is_last && order_.event != nullptr);
  cl_event event = nullptr;
  require_success(command(static_cast<cl_uint>(waits.size()),
                          waits.empty() ? nullptr : waits.data(), needs_event ? &event : nullptr),
                  name);
  last_.reset(event);
}

void Submission::copy(const Backup& backup, bool restores) {
  cl_mem saved = backup.copy.get();
  std::size_t at = 0;
  for (const ByteRange& range : backup.ranges) {
    const std::size_t bytes = range.second - range.first;
    add("clEnqueueCopyBuffer", false, [&](auto... events) {
      return restores ? clEnqueueCopyBuffer(queue_.queue, saved, backup.output, at, range.first,
                                            bytes, events...)
                      : clEnqueueCopyBuffer(queue_.queue, backup.output, saved, range.first, at,
                                            bytes, events...);
    });
    at += bytes;
  }
}

void Submission::provide_scratch(const Plan& plan) {
  for (const auto& [index, bytes] : plan.buffer_bytes) {
    const BufferSpec& spec = call_.family.buffers[index];
    if (spec.role != BufferSpec::Role::kScratch || !spec.image.empty() || bytes == 0) continue;
    cl_mem& buffer = buffers_[index];
    if (call_.buffers[index] == nullptr) {
      if (scratch_ == nullptr) scratch_ = &pool_.take(queue_);
      buffer = scratch_->reserve(index, bytes);
    }
    if (spec.fill.kind != Fill::Kind::kZero) continue;
    add("clEnqueueFillBuffer", false, [&, size = bytes](auto... events) {
      const char zero = 0;
      return clEnqueueFillBuffer(queue_.queue, buffer, &zero, 1, 0, size, events...);
    });
  }
}

std::vector<Submission::Backup> Submission::back_up(const Plan& plan) {
  std::vector<Backup> backups;
  for (const auto& [index, bytes] : plan.buffer_bytes) {
    const BufferSpec& spec = call_.family.buffers[index];
    if (spec.role != BufferSpec::Role::kOutput || bytes == 0) continue;
    if (!spec.image.empty()) return {};
    std::vector<ByteRange> ranges = ranges_used(plan, call_, index);
    std::size_t total = 0;
    for (const auto& [start, end] : ranges) total += end - start;
    backups.push_back(
        {call_.buffers[index], std::move(ranges), make_buffer(queue_.context, total)});
    copy(backups.back(), false);
  }
  return backups;
}

void Submission::set_arguments(const Step& step) const {
  for (cl_uint i = 0; i < step.launch.arguments.size(); ++i) {
    const std::string* given = call_.scalar_for(step.launch.index, i);
    require_success(given != nullptr ? step.function->set_value(i, *given)
                                     : step.function->set(i, step.launch.arguments[i], buffers_),
                    "clSetKernelArg");
  }
}

void Submission::enqueue(Plan& plan) {
  provide_scratch(plan);
  const std::vector<Backup> backups = plan.is_safe ? std::vector<Backup>() : back_up(plan);
  bool has_written = false;
  try {
    for (const Step& step : plan.steps) {
      set_arguments(step);
      add("clEnqueueNDRangeKernel", &step == &plan.steps.back(), [&](auto... events) {
        return step.function->enqueue(queue_.queue, step.launch, events...);
      });
      has_written |= step.takes_output;
    }
  } catch (const Error& error) {
    if (!has_written) throw;
    try {
      for (const Backup& backup : backups) copy(backup, true);
    } catch (const Error&) {
      throw Error(error.what(), error.status(), false);
    }
    throw Error(error.what(), error.status(), !backups.empty());
  }
  is_whole_ = true;
  if (plan.is_safe) return;
  for (const Step& step : plan.steps) step.function->groups_launched.insert(step.launch.local);
  plan.is_safe = true;
}

}  // namespace hone::runtime
