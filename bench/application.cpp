// An application of CLBlast for `hone record` and `hone run`: it multiplies at the sizes of a
// problems file in turn, and prints the median microseconds a call of each. bench/application.sh
// runs it both ways.
// usage: bench_application PROBLEMS.csv [ROUNDS]
#include <fmt/core.h>

#include <list>

#include "base/stopwatch.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "tuner/clblast/sample_product.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

void multiply_in_turn(const std::string& file, int rounds) {
  constexpr int kBurst = 20;
  const OpenDevice device(choose_devices(query_devices(), {}).at(0).at(0));
  const cl::CommandQueue queue(device.context, device.device);
  Library library;
  const std::vector<WeightedProblem> problems = read_problems(file, *find_builtin_family("gemm"));
  std::list<SampleProduct> products;
  for (const WeightedProblem& problem : problems) {
    products.emplace_back(queue, problem.precision.value_or(Precision::kSingle), problem.sizes)
        .enqueue_in(library);
  }
  queue.finish();

  std::vector<std::vector<double>> times(problems.size());
  for (int round = 0; round < rounds; ++round) {
    auto time = times.begin();
    for (const SampleProduct& product : products) {
      const Stopwatch burst;
      for (int call = 0; call < kBurst; ++call) product.enqueue_in(library);
      queue.finish();
      (time++)->push_back(burst.seconds() * 1e6 / kBurst);
    }
  }
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const NamedValues& sizes = problems[i].sizes;
    fmt::print("{}x{}x{} {:.1f}\n", sizes.at("m"), sizes.at("n"), sizes.at("k"), median(times[i]));
  }
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("name a problems file");
    hone::multiply_in_turn(argv[1], argc > 2 ? std::max(1, std::stoi(argv[2])) : 7);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_application: {}\n", error.what());
    return 1;
  }
}
