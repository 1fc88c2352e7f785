#include "tuner/clblast/call_timing.hpp"

#include <algorithm>
#include <array>

#include "base/stopwatch.hpp"
#include "tuner/clblast/sample_product.hpp"

namespace hone {
namespace {

double quartile(std::vector<double> times, std::size_t which) {
  std::ranges::sort(times);
  return times[(times.size() - 1) * which / 4];
}

// Timing goes on for longer while the two sides' times overlap.
bool is_enough(const std::array<std::vector<double>, 2>& times, double seconds) {
  const std::size_t rounds = times[0].size();
  if (rounds < 3) return false;
  const bool are_apart = quartile(times[0], 3) < quartile(times[1], 1) ||
                         quartile(times[1], 3) < quartile(times[0], 1);
  return are_apart ? rounds >= 13 || seconds > 2 : rounds >= 61 || seconds > 8;
}

}  // namespace

// Bursts of each take turns. A time is the lower quartile, since other work on the machine only
// ever adds to it.
std::vector<double> time_products(Library& library, const OpenDevice& device,
                                  const Workload& workload, const Configuration& row,
                                  const NamedValues& sizes, Supervisor& supervisor) {
  constexpr double kBurstMs = 3;
  constexpr double kLongestBurst = 50;
  supervisor.begin(Step::kCompile, 0);
  // As an application has it: profiling makes calls slower.
  const cl::CommandQueue queue(device.context, device.device);
  const runtime::Kernel gemm(queue(), workload.family.name, workload.precision,
                             {name_values(workload.family.parameter_names(), row)});
  library.compile_gemm(queue(), workload.precision);
  supervisor.await(Turn::kCheck);
  const SampleProduct product(queue, workload.precision, sizes);
  const auto time_burst = [&](std::size_t side, int count) {
    supervisor.begin(Step::kCompile, 0);  // The first call of each may still compile.
    const Stopwatch burst;
    for (int i = 0; i < count; ++i) {
      if (side == 0) gemm.run(product.arguments());
      if (side == 1) product.enqueue_in(library);
    }
    queue.finish();
    return burst.seconds() * 1e3 / count;
  };
  for (const std::size_t side : {0U, 1U}) time_burst(side, 1);
  supervisor.release();

  supervisor.await(Turn::kTime);
  std::array<std::vector<double>, 2> times;
  const Stopwatch timing;
  while (!is_enough(times, timing.seconds())) {
    for (const std::size_t side : {0U, 1U}) {
      const double count = times[side].empty() ? 1 : kBurstMs / times[side].back();
      times[side].push_back(
          time_burst(side, static_cast<int>(std::clamp(count, 1.0, kLongestBurst))));
    }
  }
  return {quartile(times[0], 1), quartile(times[1], 1)};
}

}  // namespace hone
