#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <thread>

#include "base/stopwatch.hpp"
#include "runtime/function.hpp"
#include "tuner/measure/worker/arguments.hpp"
#include "tuner/measure/worker/local_memory.hpp"
#include "tuner/measure/worker/runner.hpp"
#include "tuner/measure/worker/slices.hpp"

namespace hone {
namespace {

class KernelRunner : public Runner {
 public:
  KernelRunner(const OpenDevice& device, const Workload& workload, const Buffers& buffers,
               const Program& program, RunPlan plan)
      : device_(device), workload_(workload), buffers_(buffers), plan_(std::move(plan)) {
    std::set<const Launch*> checked;
    for (const PlannedLaunch& launch : plan_) {
      try {
        functions_.try_emplace(launch.kernel, program.handle(), launch.kernel + program.suffix,
                               device.device(), workload.precision);
      } catch (const runtime::Error& error) {
        if (error.status() != CL_INVALID_KERNEL_NAME) throw;
        throw Rejection{Status::kCompileError, "the source has no kernel named " + launch.kernel};
      }
      const runtime::Function& function = functions_.at(launch.kernel);
      if (checked.insert(launch.source).second)
        check_arguments(device, workload, function.kernel(), launch);
      if (const auto why = function.why_over(device.info.local_bytes, launch)) {
        throw Rejection{Status::kDeviceLimit, *why};
      }
    }
  }

  RunTime run_first(const Announce& announce) override {
    announce(Step::kCompile);
    spoil_local_memory(device_, workload_);
    announce(Step::kRun);
    const Stopwatch running;
    const std::vector<cl::Event> events = enqueue();
    if (device_.info.is_host) {
      // PoCL generates code between a launch's submission and its start.
      device_.queue.flush();
      std::set<std::string> seen;
      for (std::size_t i = 0; i < events.size(); ++i) {
        if (!seen.insert(plan_[i].kernel).second) continue;
        announce(Step::kCompile);
        while (events[i].getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        announce(Step::kRun);
        events[i].wait();
      }
    }
    device_.queue.finish();
    require_success(events);
    // The host's clock cannot tell a first run from the compiling in it.
    if (device_.info.timer == Timer::kHost) return {};
    // The gaps of a first run hold compiling.
    return time_of(events, running.seconds(), false);
  }

  std::vector<RunTime> run(std::size_t count) override {
    if (device_.info.timer == Timer::kHost) return std::vector(count, run_by_host_clock(count));
    const Stopwatch running;
    std::vector<std::vector<cl::Event>> runs(count);
    std::ranges::generate(runs, [&] { return enqueue(); });
    device_.queue.finish();
    const double host_s = running.seconds();
    std::vector<RunTime> times;
    times.reserve(count);
    for (const auto& events : runs) {
      require_success(events);
      times.push_back(time_of(events, host_s, !workload_.family.borrows.empty()));
    }
    return times;
  }

  void run_in_short_launches() {
    // The launches of a long plan are short already.
    constexpr std::size_t kLongestSlicedPlan = 16;
    std::vector<cl::Event> events;
    for (const PlannedLaunch& launch : plan_) {
      const cl::Kernel whole(functions_.at(launch.kernel).kernel(), true);
      const auto sliced = plan_.size() <= kLongestSlicedPlan
                              ? program_for_slices(device_, whole, launch)
                              : std::nullopt;
      if (!sliced) {
        events.push_back(enqueue(launch));
        continue;
      }
      runtime::Function function(sliced->get(), launch.kernel, device_.device(),
                                 workload_.precision);
      set_arguments(function, launch);
      launch_in_slices(device_, cl::Kernel(function.kernel(), true), launch);
    }
    device_.queue.finish();
    require_success(events);
  }

 private:
  // The mean of at least `count` runs. Waiting for the device costs up to a millisecond on some
  // drivers, so a short run is repeated until that hardly counts.
  RunTime run_by_host_clock(std::size_t count) {
    constexpr double kLeastBurstMs = 3;
    constexpr double kMostRuns = 64;
    const bool is_first = host_run_ms_ == 0;
    const auto runs =
        is_first ? 1
                 : std::max(count, static_cast<std::size_t>(std::min(
                                       kMostRuns, std::ceil(kLeastBurstMs / host_run_ms_))));
    const Stopwatch running;
    std::vector<cl::Event> last;
    for (std::size_t i = 0; i < runs; ++i) last = enqueue();
    device_.queue.finish();
    host_run_ms_ = running.seconds() * 1e3 / static_cast<double>(runs);
    require_success(last);
    if (is_first) launch_shares_ = time_each_launch();
    if (is_first && host_run_ms_ < kLeastBurstMs) return run_by_host_clock(count);
    RunTime time{host_run_ms_, launch_shares_};
    for (double& launch_ms : time.launch_ms) launch_ms *= host_run_ms_;
    return time;
  }

  // Each launch's share of a run, by the host's clock.
  std::vector<double> time_each_launch() {
    if (!workload_.family.borrows.empty()) return {};
    if (plan_.size() == 1) return {1};
    std::vector<double> shares;
    for (const PlannedLaunch& launch : plan_) {
      const Stopwatch running;
      enqueue(launch);
      device_.queue.finish();
      shares.push_back(running.seconds());
    }
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= sum;
    return shares;
  }

  void set_arguments(runtime::Function& function, const PlannedLaunch& launch) const {
    std::vector<cl_mem> buffers(workload_.family.buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i] = buffers_.memory(i)();
    for (cl_uint i = 0; i < launch.arguments.size(); ++i) {
      const cl_int status = function.set(i, launch.arguments[i], buffers);
      if (status == CL_INVALID_ARG_SIZE || status == CL_INVALID_ARG_VALUE ||
          status == CL_INVALID_MEM_OBJECT || status == CL_INVALID_SAMPLER) {
        check_arguments(device_, workload_, function.kernel(), launch, i);
      }
      runtime::require_success(status, "clSetKernelArg");
    }
  }

  cl::Event enqueue(const PlannedLaunch& launch) {
    runtime::Function& function = functions_.at(launch.kernel);
    set_arguments(function, launch);
    cl::Event event;
    const cl_int status = function.enqueue(device_.queue(), launch, 0, nullptr, &event());
    if (status == CL_SUCCESS) return event;
    // NVIDIA states 256 for kernels that run with 1024, and rusticl 32, so the launch goes first.
    const auto most = runtime::query_value<std::size_t>(
        clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, function.kernel(), device_.device());
    const auto items = std::accumulate(launch.local.begin(), launch.local.end(), std::size_t{1},
                                       std::multiplies());
    if (most == 0 || items <= most) throw cl::Error(status, "clEnqueueNDRangeKernel");
    throw Rejection{Status::kDeviceLimit,
                    fmt::format("the compiled {} allows work-groups of {}, not {}", launch.kernel,
                                most, items)};
  }

  std::vector<cl::Event> enqueue() {
    std::vector<cl::Event> events;
    events.reserve(plan_.size());
    for (const PlannedLaunch& launch : plan_) events.push_back(enqueue(launch));
    return events;
  }

  static void require_success(const std::vector<cl::Event>& events) {
    for (const cl::Event& event : events) {
      const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
      if (status < 0) throw cl::Error(status, "the launch");
    }
  }

  static RunTime time_of(const std::vector<cl::Event>& events, double host_s, bool with_gaps) {
    const auto start = [](const cl::Event& event) {
      return event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    };
    const auto end = [](const cl::Event& event) {
      return event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    };
    // Unsigned, so a clock that runs backwards gives a time far longer than the host saw.
    const auto between = [](cl_ulong from, cl_ulong to) {
      return static_cast<double>(to - from) / 1e6;
    };
    RunTime time;
    for (const cl::Event& event : events) {
      if (!with_gaps) time.ms += time.launch_ms.emplace_back(between(start(event), end(event)));
    }
    if (with_gaps) time.ms = between(start(events.front()), end(events.back()));
    return time.ms > 2e3 * host_s + 1 ? RunTime() : time;
  }

  const OpenDevice& device_;
  const Workload& workload_;
  const Buffers& buffers_;
  RunPlan plan_;
  std::map<std::string, runtime::Function> functions_;
  double host_run_ms_ = 0;
  std::vector<double> launch_shares_;
};

}  // namespace

std::unique_ptr<Runner> make_kernel_runner(const OpenDevice& device, const Workload& workload,
                                           const Buffers& buffers, const Program& program,
                                           RunPlan plan) {
  return std::make_unique<KernelRunner>(device, workload, buffers, program, std::move(plan));
}

void run_in_short_launches(const OpenDevice& device, const Workload& workload,
                           const Buffers& buffers, const Program& program, RunPlan plan) {
  KernelRunner(device, workload, buffers, program, std::move(plan)).run_in_short_launches();
}

}  // namespace hone
