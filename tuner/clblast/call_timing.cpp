#include "tuner/clblast/call_timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"
#include "preload/servings.hpp"
#include "tuner/clblast/sample_product.hpp"

namespace hone {
namespace {

using CallTimes =
    std::vector<std::vector<double>>;  // of each row at each product, then the library

double quartile(std::vector<double> times, std::size_t which) {
  std::ranges::sort(times);
  return times[(times.size() - 1) * which / 4];
}

// Timing goes on for longer while the two sides' times overlap.
bool is_enough(const CallTimes& times, double seconds) {
  const std::size_t rounds = times[0].size();
  if (rounds < 4) return false;
  const bool are_apart = quartile(times[0], 3) < quartile(times[1], 1) ||
                         quartile(times[1], 3) < quartile(times[0], 1);
  return are_apart ? rounds >= 13 || seconds > 2 : rounds >= 61 || seconds > 8;
}

bool is_enough_nearby(const CallTimes& times, double seconds) {
  return times[0].size() >= (seconds > 0.05 ? 2 : 3);
}

// The library is at its best at a grid's sizes, and Hone must not be. So small sizes grow just past
// a tile, and with `is_odd` no column is aligned.
NamedValues awkward(NamedValues sizes, bool is_odd) {
  for (const char* name : {"m", "n", "k"}) {
    std::int64_t& size = sizes[name];
    if (size >= preload::kAlignment && size <= 128) size += preload::kAlignment;
    if (is_odd) size = size >= preload::kAlignment ? size - 1 : size | 1;
  }
  return sizes;
}

class CallTimer {
 public:
  CallTimer(Library& library, const OpenDevice& device, const Workload& workload,
            const std::vector<Configuration>& rows, Supervisor& supervisor)
      : library_(library),
        workload_(workload),
        supervisor_(supervisor),
        queue_(device.context, device.device) {
    supervisor.begin(Step::kCompile, 0);
    for (const Configuration& row : rows) {
      kernels_.emplace_back(queue_(), workload.family.name, workload.precision,
                            runtime::Options{name_values(workload.family.parameter_names(), row)});
    }
    for (const auto& [family, row] : preload::winners_in(workload.library_setting))
      library.override_parameters(device.device(), family, workload.precision, row);
    library.compile_gemm(queue_(), workload.precision);
  }

  // Some rows have a program for each alignment of a and b. All go into the program cache now, so
  // that the application need not wait for them.
  void compile_for_any_offsets(const NamedValues& at) {
    NamedValues sizes = {{"m", 8}, {"n", 8}, {"k", 8}};
    for (const char* name : {"transpose_a", "transpose_b"}) sizes[name] = at.at(name);
    for (int offsets = 0; offsets < 16; ++offsets) {
      sizes["a_offset"] = 1 << offsets / 4;
      sizes["b_offset"] = 1 << offsets % 4;
      supervisor_.begin(Step::kCompile, 0);
      kernels_[0].prepare(product_at(workload_.family.sizes_with(sizes)).arguments());
    }
  }

  // Bursts of each take turns. A time is the lower quartile, since other work on the machine only
  // ever adds to it. Returns the seconds that all this took, without the waits for a turn.
  double add_times(const NamedValues& sizes, bool is_nearby, std::vector<double>& outcome) {
    supervisor_.await(Turn::kCheck);
    const Stopwatch preparing;
    std::vector<SampleProduct> ours = {product_at(is_nearby ? awkward(sizes, false) : sizes)};
    if (is_nearby) ours.push_back(product_at(awkward(sizes, true)));
    const SampleProduct theirs = product_at(sizes);
    CallTimes times(ours.size() * kernels_.size() + 1);
    add_round(ours, theirs, 0, times);
    const double preparing_s = preparing.seconds();
    supervisor_.release();

    supervisor_.await(Turn::kTime);
    const Stopwatch timing;
    while (!(is_nearby ? is_enough_nearby : is_enough)(times, timing.seconds()))
      add_round(ours, theirs, is_nearby ? 0.5 : 3, times);
    supervisor_.release();
    for (const std::vector<double>& side : times) outcome.push_back(quartile(side, 1));
    return preparing_s + timing.seconds();
  }

 private:
  SampleProduct product_at(const NamedValues& sizes) {
    return {queue_, workload_.precision, sizes, buffers_};
  }

  void add_round(const std::vector<SampleProduct>& ours, const SampleProduct& theirs,
                 double burst_ms, CallTimes& times) const {
    const auto time_burst = [&](const std::vector<double>& earlier, const auto& call) {
      constexpr double kLongestBurst = 50;
      const auto count = static_cast<int>(
          earlier.empty() ? 1 : std::clamp(burst_ms / earlier.back(), 1.0, kLongestBurst));
      supervisor_.begin(Step::kCompile, 0);  // The first call of each may still compile.
      queue_.finish();
      const Stopwatch burst;
      for (int i = 0; i < count; ++i) call();
      queue_.finish();
      return burst.seconds() * 1e3 / count;
    };
    for (std::size_t i = 0; i + 1 < times.size(); ++i) {
      const std::vector<runtime::Argument> arguments = ours[i / kernels_.size()].arguments();
      const runtime::Kernel& gemm = kernels_[i % kernels_.size()];
      times[i].push_back(time_burst(times[i], [&] { gemm.run(arguments); }));
    }
    double least_ms = HUGE_VAL;
    for (const bool row_major : preload::layouts_in(workload_.library_setting)) {
      least_ms = std::min(
          least_ms, time_burst(times.back(), [&] { theirs.enqueue_in(library_, row_major); }));
    }
    times.back().push_back(least_ms);
  }

  Library& library_;
  const Workload& workload_;
  Supervisor& supervisor_;
  const cl::CommandQueue queue_;  // as an application has it: profiling makes calls slower
  std::vector<runtime::Kernel> kernels_;
  SampleProduct::Buffers buffers_;
};

}  // namespace

std::vector<double> time_products(Library& library, const OpenDevice& device,
                                  const Workload& workload, const Configuration& row,
                                  const VerifyRequest& request, Supervisor& supervisor) {
  std::vector<double> times;
  CallTimer timer(library, device, workload,
                  request.nearby.empty() ? std::vector(1, row) : request.rows, supervisor);
  if (request.nearby.empty()) {
    timer.compile_for_any_offsets(request.timed_at);
    timer.add_times(request.timed_at, false, times);
  }
  double seconds = 0;
  for (const NamedValues& sizes : request.nearby) {
    // Handed over as they come, so that a hang or a crash loses only the sizes that follow.
    if (!times.empty()) {
      supervisor.report(0, {.values = row,
                            .time_ms = seconds * 1e3,
                            .samples = 1,
                            .launch_ms = std::exchange(times, {}),
                            .detail = "a call failed or hung at " + to_text(sizes)});
    }
    seconds += timer.add_times(sizes, true, times);
    if (seconds > request.allowance_s) break;
  }
  return times;
}

}  // namespace hone
