// How good a configuration the search finds, where it stops, and what it costs to run.

#include <algorithm>
#include <ctime>
#include <map>

#include "base/text.hpp"
#include "bench/recorded_spaces.hpp"
#include "bench/synthetic_gemm.hpp"
#include "tuner/search/replay.hpp"

namespace hone::bench {
namespace {

using Table = std::vector<std::vector<std::string>>;

constexpr std::size_t kWorkers = 16;

double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

Replayed replay_recorded(Search& search, const RecordedSpace& recorded,
                         const ReplayLimits& limits) {
  return replay(
      search, [&](const Configuration& values) { return Observation{recorded.time_ms.at(values)}; },
      limits);
}

ReplayLimits until_converged(const Space& space) {
  return {.jobs = kWorkers,
          .until_converged = SearchProgress(least_evaluations_for(space.estimated_size()))};
}

double efficiency(const RecordedSpace& recorded, std::optional<double> time_ms) {
  return time_ms ? *recorded.best_time_ms() / *time_ms : 0;
}

Table efficiency_table(const Kernels& kernels, std::uint64_t seeds, std::size_t jobs) {
  Table table = {{"Kernel", "After 40", "After 60", "After 100", "Random, 100", "CPU seconds"}};
  for (const auto& [kernel, devices] : kernels) {
    std::map<std::size_t, Mean> after = {{40, {}}, {60, {}}, {100, {}}};
    Mean random;
    Mean seconds;
    for (const RecordedSpace& recorded : devices) {
      const Space space = recorded.space();
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const double start = cpu_seconds();
        const Replayed run =
            replay_recorded(*make_model_search(space, seed), recorded, {100, jobs});
        seconds.add(cpu_seconds() - start);
        for (auto& [count, mean] : after) mean.add(efficiency(recorded, run.best_after(count)));
        random.add(efficiency(
            recorded,
            replay_recorded(*make_random_search(space, seed), recorded, {100}).best_time_ms));
      }
    }
    table.push_back({kernel, after[40].text(), after[60].text(), after[100].text(), random.text(),
                     seconds.text(2)});
  }
  return table;
}

// Fixes parameters at the values of a random working member until at most `size` members are left.
RecordedSpace slice_of(RecordedSpace recorded, std::size_t size, Random& random) {
  const Space space = recorded.space();
  Configuration kept = *space.sample(random);
  while (!recorded.time_ms.at(kept)) kept = *space.sample(random);
  while (recorded.time_ms.size() > size) {
    const std::size_t index = random.below(kept.size());
    std::erase_if(recorded.time_ms,
                  [&](const auto& row) { return row.first[index] != kept[index]; });
  }
  return recorded;
}

Table stopping_table(const Kernels& kernels, std::uint64_t seeds) {
  Table table = {{"Members at most", "Members", "Evaluations", "Efficiency", "Share within 2%"}};
  for (const std::size_t size : {100U, 250U, 20'000U}) {
    Mean members;
    Mean evaluations;
    Mean found;
    Mean close;
    Random random(size);
    for (const auto& [kernel, devices] : kernels) {
      for (std::uint64_t run = 0; run < seeds * devices.size(); ++run) {
        const RecordedSpace slice = slice_of(devices[run % devices.size()], size, random);
        if (slice.time_ms.size() < 20) continue;
        const Replayed result = replay_recorded(*make_model_search(slice.space(), run), slice,
                                                until_converged(slice.space()));
        members.add(static_cast<double>(slice.time_ms.size()));
        evaluations.add(static_cast<double>(result.evaluations));
        found.add(efficiency(slice, result.best_time_ms));
        close.add(efficiency(slice, result.best_time_ms) >= 0.98 ? 1 : 0);
      }
    }
    table.push_back(
        {std::to_string(size), members.text(0), evaluations.text(0), found.text(), close.text(2)});
  }
  return table;
}

// Times get noise with a standard deviation of 1%.
Replayed replay_synthetic(const SyntheticGemm& device, std::uint64_t seed,
                          const ReplayLimits& limits) {
  Random noise(seed);
  const auto evaluate = [&](const Configuration& values) {
    Observation outcome = device.evaluate(values);
    if (outcome.time_ms)
      *outcome.time_ms *= 0.97 + 0.02 * (noise.uniform() + noise.uniform() + noise.uniform());
    return outcome;
  };
  return replay(*make_model_search(SyntheticGemm::space(), seed), evaluate, limits);
}

double optimum_of(const SyntheticGemm& device) {
  const Space space = SyntheticGemm::space();
  double best_ms = 1e300;
  for (auto member = space.next(std::nullopt); member; member = space.next(member)) {
    best_ms = std::min(best_ms, device.evaluate(*member).time_ms.value_or(best_ms));
  }
  return best_ms;
}

Table synthetic_table(std::uint64_t seeds) {
  Table table = {{"Device", "Evaluations", "Efficiency", "Worst seed"}};
  for (std::uint64_t number = 1; number <= 3; ++number) {
    const SyntheticGemm device(number);
    const double optimum_ms = optimum_of(device);
    Mean evaluations;
    Mean found;
    double worst = 1;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const Replayed run = replay_synthetic(device, seed, until_converged(SyntheticGemm::space()));
      const double reached = optimum_ms / *device.evaluate(run.best).time_ms;
      evaluations.add(static_cast<double>(run.evaluations));
      found.add(reached);
      worst = std::min(worst, reached);
    }
    table.push_back(
        {std::to_string(number), evaluations.text(0), found.text(), fmt::format("{:.3f}", worst)});
  }
  return table;
}

Table scaling_table() {
  const auto row = [](std::string what, double milliseconds) {
    return std::vector{std::move(what), fmt::format("{:.2f}", milliseconds)};
  };
  Table table = {{"Work", "CPU milliseconds"}};
  double start = cpu_seconds();
  make_model_search(SyntheticGemm::space(), 1)->propose();
  table.push_back(row("The first candidate", 1000 * (cpu_seconds() - start)));
  for (const std::size_t count : {1'000U, 10'000U}) {
    start = cpu_seconds();
    replay_synthetic(SyntheticGemm(1), 1, {count, kWorkers});
    table.push_back(row(fmt::format("Each of {} evaluations", count),
                        1000 * (cpu_seconds() - start) / static_cast<double>(count)));
  }
  return table;
}

Table table_for(const std::vector<std::string>& words) {
  const std::string name = words.empty() ? "" : words[0];
  if (name == "scaling" && words.size() == 1) return scaling_table();
  if (name == "synthetic" && words.size() == 2) return synthetic_table(seed_count(words[1]));
  if (words.size() == 3 && name == "stopping")
    return stopping_table(read_kernels(words[2]), seed_count(words[1]));
  if (words.size() == 3 && (name == "efficiency" || name == "batches")) {
    return efficiency_table(read_kernels(words[2]), seed_count(words[1]),
                            name == "batches" ? kWorkers : 1);
  }
  throw UsageError(
      "usage: bench_search efficiency|batches|stopping SEEDS FOLDER, synthetic SEEDS, or scaling");
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  try {
    fmt::print("{}", hone::format_table(hone::bench::table_for({argv + 1, argv + argc})));
    return 0;
  } catch (const hone::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return hone::kExitFailed;
  }
}
