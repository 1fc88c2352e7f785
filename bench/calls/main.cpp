// Whole matrix products through Hone::runtime, beside CLBlast and cuBLAS, by the host's clock.
// docs/gemm.md has the commands and the method.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "bench/calls/contenders.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone::bench {
namespace {

constexpr int kBursts = 5;
constexpr double kBurstSeconds = 0.02;

struct Settings {
  std::string problems;
  std::string results;
  DeviceOptions devices;
  bool shows_rows = false;
};

std::string label_of(const NamedValues& sizes) {
  const std::int64_t batch = sizes.at("batch");
  return fmt::format("{} x {} x {} {}{}{}", sizes.at("m"), sizes.at("n"), sizes.at("k"),
                     sizes.at("transpose_a") != 0 ? 'T' : 'N',
                     sizes.at("transpose_b") != 0 ? 'T' : 'N',
                     batch > 1 ? fmt::format(", {} times", batch) : "");
}

std::size_t length_of(const Family& gemm, const std::string& buffer, const NamedValues& sizes) {
  const auto spec = std::ranges::find(gemm.buffers, buffer, &BufferSpec::name);
  const std::vector<std::int64_t> variables =
      gemm.bind(gemm.fallback(), {Precision::kSingle, sizes, {}});
  return static_cast<std::size_t>(spec->elements.evaluate(variables));
}

Matrices random_matrices(const Family& gemm, const std::vector<NamedValues>& problems) {
  Random random(1);
  const auto fill = [&](const std::string& buffer) {
    std::size_t length = 0;
    for (const NamedValues& sizes : problems) {
      length = std::max(length, length_of(gemm, buffer, sizes));
    }
    std::vector<float> values(length);
    for (float& value : values) value = static_cast<float>(2 * random.uniform() - 1);
    return values;
  };
  return {fill("a"), fill("b"), fill("c")};
}

// A time counts only if all libraries give the same product.
void compare_products(const std::vector<Contender*>& contenders, const NamedValues& sizes,
                      std::size_t length) {
  // Rounding in single precision stays far below this, and rounding to TF32 does not.
  const auto k = static_cast<double>(sizes.at("k"));
  const double tolerance = 1e-5 * std::sqrt(k) + 1e-6 * k;
  std::vector<float> first;
  for (Contender* contender : contenders) {
    contender->multiply(sizes, 1);
    const std::vector<float> c = contender->read_c(length);
    if (first.empty()) first = c;
    if (!std::ranges::equal(first, c,
                            [&](float x, float y) { return std::abs(x - y) < tolerance; })) {
      throw Error("{} and {} disagree at {}", contenders[0]->name(), contender->name(),
                  label_of(sizes));
    }
  }
}

// Each one's median microseconds a call. They take turns, so that all meet the same conditions.
std::vector<double> time_calls(const std::vector<Contender*>& contenders,
                               const NamedValues& sizes) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int burst = 0; burst < kBursts; ++burst) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      // The first call pays for the change of context, and the second sets the burst's length.
      contenders[i]->multiply(sizes, 1);
      const Stopwatch once;
      contenders[i]->multiply(sizes, 1);
      const double count = std::ceil(kBurstSeconds / once.seconds());
      const Stopwatch all;
      contenders[i]->multiply(sizes, static_cast<std::size_t>(count));
      samples[i].push_back(all.seconds() * 1e6 / count);
    }
  }
  std::vector<double> medians;
  medians.reserve(samples.size());
  for (const std::vector<double>& times : samples) medians.push_back(median(times));
  return medians;
}

void report(HoneContender& hone, const std::vector<Contender*>& contenders,
            const std::vector<NamedValues>& problems, const std::vector<std::vector<double>>& times,
            bool shows_rows) {
  std::vector<std::vector<std::string>> table = {{"m x n x k"}};
  for (const Contender* contender : contenders) table[0].push_back(contender->name() + " us");
  for (std::size_t i = 0; i < problems.size(); ++i) {
    auto& line = table.emplace_back(1, label_of(problems[i]));
    for (const double time : times[i]) line.push_back(fmt::format("{:.1f}", time));
  }

  std::string summary;
  for (std::size_t rival = 1; rival < contenders.size(); ++rival) {
    table[0].push_back("against " + contenders[rival]->name());
    std::vector<double> speeds;
    for (std::size_t i = 0; i < problems.size(); ++i) {
      speeds.push_back(times[i][rival] / times[i][0]);
      table[i + 1].push_back(fmt::format("{:.2f}", speeds[i]));
    }
    const auto worst = static_cast<std::size_t>(std::ranges::min_element(speeds) - speeds.begin());
    summary += fmt::format("Speed against {}: geometric mean {:.2f}, worst {:.2f} at {}\n",
                           contenders[rival]->name(), geometric_mean(speeds), speeds[worst],
                           label_of(problems[worst]));
  }

  const std::vector<double> host_times = hone.host_times(problems);
  table[0].insert(table[0].end(), {"host us", "row"});
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const runtime::Row& row = hone.row_for(problems[i]);
    table[i + 1].push_back(fmt::format("{:.2f}", host_times[i]));
    table[i + 1].push_back(shows_rows ? row.origin + " " + row.text : row.origin);
  }
  fmt::print("\n{}\n{}Host time of a call beyond its enqueues: median {:.2f} us, worst {:.2f} us\n",
             format_table(table), summary, median(host_times), std::ranges::max(host_times));
}

void run(const Settings& settings) {
  const Family& gemm = *find_builtin_family("gemm");
  std::vector<NamedValues> problems;
  for (const WeightedProblem& problem :
       problems_in(read_problems(settings.problems, gemm), Precision::kSingle)) {
    problems.push_back(gemm.all_sizes({Precision::kSingle, problem.sizes, {}}));
  }
  if (problems.empty()) throw Error("{} has no problem in single precision", settings.problems);

  const OpenDevice device(choose_devices(query_devices(), settings.devices).at(0).at(0));
  fmt::print("{}, driver {}, single precision\n", device.info.identity.name,
             device.info.details.driver_version);
  const Matrices matrices = random_matrices(gemm, problems);
  HoneContender hone(device, matrices, settings.results);
  std::vector<std::unique_ptr<Contender>> rivals;
  std::vector<Contender*> contenders = {&hone};
  for (const auto& [name, load] : {std::pair("CLBlast", &load_clblast), {"cuBLAS", &load_cublas}}) {
    try {
      contenders.push_back(rivals.emplace_back(load(device, matrices)).get());
    } catch (const Error& error) {
      fmt::print("{} is left out: {}\n", name, error.what());
    }
  }

  std::vector<std::vector<double>> times;
  for (const NamedValues& sizes : problems) {
    compare_products(contenders, sizes, length_of(gemm, "c", sizes));
    times.push_back(time_calls(contenders, sizes));
  }
  report(hone, contenders, problems, times, settings.shows_rows);
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  hone::bench::Settings settings;
  CLI::App app("Times matrix products through Hone::runtime, beside CLBlast and cuBLAS");
  app.add_option("problems", settings.problems, "A problems file, as for hone tune")->required();
  app.add_option("--results", settings.results,
                 "A folder that hone tune wrote (default: the rows of src/database)");
  app.add_option("--device", settings.devices.device, "As for hone tune");
  app.add_flag("--rows", settings.shows_rows, "Show the parameters of each problem's row");
  CLI11_PARSE(app, argc, argv);
  try {
    hone::bench::run(settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_calls: {}\n", error.what());
    return 1;
  }
}
