#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <thread>

#include "base/stopwatch.hpp"
#include "tuner/measure/worker/arguments.hpp"
#include "tuner/measure/worker/runner.hpp"
#include "tuner/measure/worker/slices.hpp"

namespace hone {
namespace {

class KernelRunner : public Runner {
 public:
  KernelRunner(const OpenDevice& device, const Workload& workload, const Buffers& buffers,
               const Program& program, RunPlan plan)
      : device_(device),
        workload_(workload),
        arguments_(device, workload, buffers),
        plan_(std::move(plan)) {
    for (const PlannedLaunch& launch : plan_) {
      if (kernels_.contains(launch.kernel)) continue;
      cl_int status = CL_SUCCESS;
      cl_kernel kernel =
          clCreateKernel(program.handle(), (launch.kernel + program.suffix).c_str(), &status);
      if (status == CL_INVALID_KERNEL_NAME) {
        throw Rejection{Status::kCompileError, "the source has no kernel named " + launch.kernel};
      }
      if (status != CL_SUCCESS) throw cl::Error(status, "clCreateKernel");
      kernels_[launch.kernel] = cl::Kernel(kernel);
      check_limits(launch);
    }
    for (const PlannedLaunch& launch : plan_) arguments_.check(kernels_.at(launch.kernel), launch);
  }

  RunTime run_first(const Announce& announce) override {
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
      cl::Kernel& whole = kernels_.at(launch.kernel);
      auto sliced = plan_.size() <= kLongestSlicedPlan ? kernel_for_slices(device_, whole, launch)
                                                       : std::nullopt;
      if (!sliced) {
        events.push_back(enqueue(launch));
        continue;
      }
      arguments_.set(*sliced, launch);
      launch_in_slices(device_, *sliced, launch);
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

  // `otherwise` if the driver refuses the query.
  template <typename Number>
  Number ask(const cl::Kernel& kernel, cl_kernel_work_group_info what, Number otherwise) const {
    Number value = 0;
    const cl_int status =
        clGetKernelWorkGroupInfo(kernel(), device_.device(), what, sizeof value, &value, nullptr);
    return status == CL_SUCCESS ? value : otherwise;
  }

  void check_limits(const PlannedLaunch& launch) {
    const cl::Kernel& kernel = kernels_.at(launch.kernel);
    const auto items = std::accumulate(launch.local.begin(), launch.local.end(), std::size_t{1},
                                       std::multiplies());
    const auto most_items = ask<std::size_t>(kernel, CL_KERNEL_WORK_GROUP_SIZE, items);
    const auto local_bytes = ask<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE, 0);
    if (local_bytes > static_cast<cl_ulong>(device_.info.local_bytes)) {
      throw Rejection{Status::kDeviceLimit,
                      fmt::format("the compiled {} needs {} bytes of local memory, of {}",
                                  launch.kernel, local_bytes, device_.info.local_bytes)};
    }
    if (items <= most_items) return;
    // NVIDIA states 256 for kernels that run with 1024, and rusticl 32, so the launch decides.
    over_limit_ = fmt::format("the compiled {} allows work-groups of {}, not {}", launch.kernel,
                              most_items, items);
  }

  cl::Event enqueue(const PlannedLaunch& launch) {
    cl::Kernel& kernel = kernels_.at(launch.kernel);
    arguments_.set(kernel, launch);
    cl::Event event;
    try {
      device_.queue.enqueueNDRangeKernel(kernel, cl::NullRange, range_of(launch.global),
                                         range_of(launch.local), nullptr, &event);
    } catch (const cl::Error&) {
      if (over_limit_.empty()) throw;
      throw Rejection{Status::kDeviceLimit, over_limit_};
    }
    return event;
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
  Arguments arguments_;
  RunPlan plan_;
  std::map<std::string, cl::Kernel> kernels_;
  std::string over_limit_;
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
