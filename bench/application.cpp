// An application of CLBlast for `hone record` and `hone run`: it multiplies at the sizes of a
// problems file, and prints the median microseconds a call of each. bench/application.sh runs it
// both ways. With --draw it instead draws 100 shapes within a factor of 8 of the problems, and
// lists those that `hone run` would serve, with the least gain that was measured around each.
// usage: bench_application PROBLEMS.csv [ROUNDS | --draw RESULTS SEED]
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "tuner/clblast/sample_product.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

void multiply(const DeviceInfo& info, const std::vector<WeightedProblem>& problems, bool row_major,
              int rounds) {
  const OpenDevice device(info);
  const cl::CommandQueue queue(device.context, device.device);
  Library library;
  for (const auto& [sizes, calls, precision] : problems) {
    SampleProduct::Buffers buffers;
    const SampleProduct product(queue, precision.value_or(Precision::kSingle), sizes, buffers);
    const auto time_burst = [&](int count) {
      const Stopwatch burst;
      for (int call = 0; call < count; ++call) product.enqueue_in(library, row_major);
      queue.finish();
      return burst.seconds() * 1e6 / count;
    };
    time_burst(1);  // It may compile.
    const auto burst = static_cast<int>(std::clamp(20'000 / time_burst(1), 1.0, 20.0));
    std::vector<double> times(static_cast<std::size_t>(rounds));
    for (double& time : times) time = time_burst(burst);
    fmt::print("{}x{}x{} {:.1f}\n", sizes.at("m"), sizes.at("n"), sizes.at("k"), median(times));
  }
}

void draw(const DeviceInfo& device, const std::vector<WeightedProblem>& problems, bool row_major,
          const std::string& results, Random random) {
  const preload::Servings servings = preload::read_servings(
      results, {device.identity, device.details.driver_version, Library().name()});
  fmt::print("m,n,k,batch,transpose_a,transpose_b,row_major,precision,expected\n");
  std::set<preload::Shape> drawn;
  for (int number = 0; number < 100; ++number) {
    const WeightedProblem& problem = problems[random.below(problems.size())];
    preload::Shape shape =
        preload::shape_of(problem.precision.value_or(Precision::kSingle), problem.sizes, row_major);
    // Half of them are aligned, as programs' sizes often are.
    const std::int64_t step = number % 2 == 0 ? 1 : preload::kAlignment;
    for (std::int64_t* size : {&shape.m, &shape.n, &shape.k}) {
      const double scaled = static_cast<double>(*size) * std::exp2(6 * random.uniform() - 3);
      *size = step * std::llround(std::ceil(scaled / static_cast<double>(step)));
    }
    const std::int64_t leading = (shape.transpose_a != 0 ? shape.k : shape.m) |
                                 (shape.transpose_b != 0 ? shape.n : shape.k) | shape.m;
    const preload::Verdict verdict = servings.judge(shape, leading % preload::kAlignment == 0);
    if (!drawn.insert(shape).second || verdict.outcome != preload::Outcome::kServed) continue;
    fmt::print("{},{},{},{},{},{},{:d},{},{:.2f}\n", shape.m, shape.n, shape.k, shape.batch,
               shape.transpose_a, shape.transpose_b, row_major, number_of(shape.precision),
               verdict.gain);
  }
}

void run(const std::vector<std::string>& words) {
  if (words.empty()) throw std::runtime_error("name a problems file");
  const Family& gemm = *find_builtin_family("gemm");
  const std::vector<WeightedProblem> problems = read_problems(words[0], gemm);
  const bool row_major = listed_layout(words[0], gemm) == 1;
  const DeviceInfo device = choose_devices(query_devices(), {}).at(0).at(0);
  if (words.size() == 4 && words[1] == "--draw")
    return draw(device, problems, row_major, words[2], Random(std::stoull(words[3])));
  multiply(device, problems, row_major, words.size() > 1 ? std::max(1, std::stoi(words[1])) : 7);
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  try {
    hone::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_application: {}\n", error.what());
    return 1;
  }
}
