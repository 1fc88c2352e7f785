// Counts an application's launches and transfers, and times them by their events. It asks for the
// times when the application waits anyway, since callbacks are slow on some drivers. No lock is
// held during a call of the driver, whose threads may call the application and so us.
#include <cstdlib>
#include <list>
#include <mutex>
#include <set>

#include "base/random.hpp"
#include "preload/recorder/capturer.hpp"

namespace hone::preload {
namespace {

class EventRecorder final : public Recorder {
 public:
  explicit EventRecorder(DeviceLog& log) : log_(log) {
    const char* kernels = std::getenv(kKernelsVariable);
    const char* folder = std::getenv(kCapturesVariable);
    if (kernels != nullptr && folder != nullptr)
      observer = &capturer_.emplace(log, kernels, folder);
  }

  void made_queue(cl_command_queue queue, bool asked_for_times) noexcept override {
    const std::lock_guard lock(mutex_);
    untimed_queues_.erase(queue);
    if (!asked_for_times) untimed_queues_.insert(queue);
  }

  bool hides_times(cl_command_queue queue) noexcept override {
    const std::lock_guard lock(mutex_);
    return untimed_queues_.contains(queue);
  }

  cl_int launch(const KernelCall& call, cl_event* given) noexcept override {
    const std::string name = name_of(call.kernel);
    const bool is_wanted = capturer_ && capturer_->wants(name);
    LaunchKind* kind = kind_of(name, call, is_wanted ? capturer_->program_key(call.kernel) : 0);
    std::optional<Capturer::Attempt> attempt;
    if (is_wanted && kind != nullptr) attempt = capturer_->begin(*kind, call);
    const std::uint64_t weight = kind == nullptr ? 0 : attempt ? 1 : weight_of_next(kind->usage);
    cl_event own = nullptr;
    cl_event* event = given != nullptr || weight == 0 ? given : &own;
    const cl_int status =
        clEnqueueNDRangeKernel(call.queue, call.kernel, call.dimensions, call.offset, call.global,
                               call.local, call.wait_count, call.waits, event);
    if (status != CL_SUCCESS) return status;
    const runtime::Owned<cl_event> owner(own);
    if (weight > 0) {
      follow(kind->usage, *event, weight);
    } else if (kind != nullptr) {
      ++kind->usage.calls;
      ++kind->usage.timed;
    }
    if (attempt && clWaitForEvents(1, event) == CL_SUCCESS) {
      collect_until(SIZE_MAX);
      capturer_->finish(*kind, call, *attempt, duration_of(*event).value_or(0));
    }
    return status;
  }

  void transferred(Activity activity, std::size_t size, cl_mem image, cl_event event,
                   bool is_lent) noexcept override {
    if (image != nullptr)
      size *= runtime::query_value<std::size_t>(clGetImageInfo, CL_IMAGE_ELEMENT_SIZE, image);
    log_[activity].bytes += size;
    follow(log_[activity], event, 1);
    if (!is_lent) clReleaseEvent(event);
    // It may have been a blocking one.
    collect();
  }

  // Other queues, and those without order, may have unfinished commands among the finished.
  void collect() noexcept override { collect_until(16); }

 private:
  struct Pending {
    runtime::Owned<cl_event> event;
    Usage* usage;
    std::uint64_t weight;
  };

  // The launches that the next one's time stands for. On NVIDIA's driver an event costs as much as
  // a short launch, so of very many only a random sample is timed.
  static std::uint64_t weight_of_next(const Usage& usage) {
    constexpr std::uint64_t kAllTimed = 10'000;
    constexpr std::uint64_t kOneIn = 16;
    thread_local Random random(1);
    if (usage.calls < kAllTimed) return 1;
    return random.below(kOneIn) == 0 ? kOneIn : 0;
  }

  LaunchKind* kind_of(const std::string& name, const KernelCall& call, std::uint64_t program) {
    const auto find = [&](cl_uint dimensions, std::size_t most) {
      TableKey key;
      key.add(name);
      key.add(program);
      for (cl_uint i = 0; i < dimensions; ++i) {
        key.add(call.global[i]);
        key.add(call.local != nullptr ? call.local[i] : 0);
      }
      const auto fill = [&](LaunchKind& kind) {
        name.copy(kind.kernel.data(), kind.kernel.size() - 1);
        std::copy_n(call.global, dimensions, kind.global.data());
        if (call.local != nullptr) std::copy_n(call.local, dimensions, kind.local.data());
        kind.key = key.value();
      };
      return log_.kinds.find(key, fill, most);
    };
    LaunchKind* kind = find(call.dimensions, DeviceLog::kMostSizedKinds);
    return kind != nullptr ? kind : find(0, SIZE_MAX);
  }

  static std::optional<std::uint64_t> duration_of(cl_event event) {
    const auto time = [&](cl_uint what) {
      return runtime::query_value<cl_ulong>(clGetEventProfilingInfo, what, event);
    };
    const cl_ulong start = time(CL_PROFILING_COMMAND_START);
    const cl_ulong end = time(CL_PROFILING_COMMAND_END);
    return start > 0 && end >= start ? std::optional(end - start) : std::nullopt;
  }

  void follow(Usage& usage, cl_event event, std::uint64_t weight) {
    ++usage.calls;
    clRetainEvent(event);
    std::unique_lock lock(mutex_);
    pending_.push_back({runtime::Owned<cl_event>(event), &usage, weight});
    const bool is_due = pending_.size() >= collect_at_;
    lock.unlock();
    if (is_due) collect_until(SIZE_MAX);
  }

  // Looks at the commands from the oldest on, until it has met so many unfinished ones.
  void collect_until(std::size_t most_unfinished) {
    std::list<Pending> taken;
    std::unique_lock lock(mutex_);
    taken.swap(pending_);
    lock.unlock();
    std::size_t unfinished = 0;
    for (auto at = taken.begin(); at != taken.end() && unfinished < most_unfinished;) {
      const auto status = runtime::query_value<cl_int>(
          clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS, at->event.get());
      if (status > CL_COMPLETE) {
        ++unfinished;
        ++at;
        continue;
      }
      if (const auto duration = duration_of(at->event.get())) {
        at->usage->nanoseconds += at->weight * *duration;
        ++at->usage->timed;
      }
      at = taken.erase(at);
    }
    lock.lock();
    pending_.splice(pending_.begin(), taken);
    // Doubling keeps the cost of a launch level, however far the device lags.
    collect_at_ = 2 * pending_.size() + 64;
  }

  DeviceLog& log_;
  std::optional<Capturer> capturer_;

  std::mutex mutex_;
  std::set<cl_command_queue> untimed_queues_;
  std::list<Pending> pending_;
  std::size_t collect_at_ = 64;
};

}  // namespace

extern "C" Recorder* hone_start_recorder(DeviceLog& log) {
  // Never deleted: an application may call OpenCL while it exits.
  return new EventRecorder(log);
}

}  // namespace hone::preload
