#include "runtime/submission.hpp"

#include <algorithm>

namespace hone::runtime {
namespace {

Owned<cl_mem> make_buffer(cl_context context, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status));
  require_success(status, "clCreateBuffer");
  return buffer;
}

Scratch& take_scratch(ScratchPool& pool, const QueueInfo& queue) {
  constexpr std::size_t kMostKept = 8;
  const auto unused = std::ranges::find_if(pool, [&](const Scratch& kept) {
    // A new queue can have a released one's handle only when all of that one's work is over.
    if (kept.queue.is_in_order) return kept.queue.queue == queue.queue;
    return !kept.last_use || query_value<cl_int>(clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                 kept.last_use.get()) == CL_COMPLETE;
  });
  pool.splice(pool.begin(), pool, unused != pool.end() ? unused : pool.emplace(pool.end()));
  if (pool.size() > kMostKept) pool.pop_back();
  pool.front().queue = queue;
  pool.front().last_use.reset();
  return pool.front();
}

// Whether the driver might refuse a step after another has changed an output.
bool needs_backup(const Plan& plan) {
  const auto writer = std::ranges::find_if(plan.steps, &PlanStep::takes_output);
  return writer != plan.steps.end() &&
         std::any_of(writer + 1, plan.steps.end(), [](const PlanStep& step) {
           return !step.function->has_launched(step.launch.local);
         });
}

}  // namespace

Submission::~Submission() {
  if (!last_) return;
  if (!queue_.is_in_order) {
    if (scratch_ != nullptr && clRetainEvent(last_.get()) == CL_SUCCESS)
      scratch_->last_use.reset(last_.get());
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
  std::size_t at = 0;
  for (const auto& [start, end] : backup.ranges) {
    std::pair from(backup.output, start);
    std::pair to(backup.copy.get(), at);
    if (restores) std::swap(from, to);
    add("clEnqueueCopyBuffer", false, [&, bytes = end - start](auto... events) {
      return clEnqueueCopyBuffer(queue_.queue, from.first, to.first, from.second, to.second, bytes,
                                 events...);
    });
    at += end - start;
  }
}

cl_mem Submission::scratch_buffer(std::size_t index, std::size_t bytes) {
  if (scratch_ == nullptr) scratch_ = &take_scratch(pool_, queue_);
  Owned<cl_mem>& buffer = scratch_->buffers[index];
  // OpenCL keeps a released buffer until the launches that use it are over.
  if (!buffer || size_of(buffer.get()) < bytes) buffer = make_buffer(queue_.context, bytes);
  return buffer.get();
}

void Submission::provide_scratch(const Plan& plan) {
  for (const auto& [index, bytes] : plan.buffer_bytes) {
    const BufferSpec& spec = call_.family.buffers[index];
    if (spec.role != BufferSpec::Role::kScratch || !spec.image.empty() || bytes == 0) continue;
    cl_mem& buffer = buffers_[index];
    if (call_.buffers[index] == nullptr) buffer = scratch_buffer(index, bytes);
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

void Submission::launch(const PlanStep& step, bool is_last) {
  for (cl_uint i = 0; i < step.launch.arguments.size(); ++i) {
    const std::string* given = call_.scalar_for(step.launch.source->arguments[i]);
    require_success(given != nullptr ? step.function->set_value(i, *given)
                                     : step.function->set(i, step.launch.arguments[i], buffers_),
                    "clSetKernelArg");
  }
  add("clEnqueueNDRangeKernel", is_last,
      [&](auto... events) { return step.function->enqueue(queue_.queue, step.launch, events...); });
}

void Submission::enqueue(const Plan& plan) {
  provide_scratch(plan);
  const std::vector<Backup> backups = needs_backup(plan) ? back_up(plan) : std::vector<Backup>();
  bool has_written = false;
  try {
    for (const PlanStep& step : plan.steps) {
      launch(step, &step == &plan.steps.back());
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
}

}  // namespace hone::runtime
