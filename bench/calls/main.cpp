// Whole matrix products through Hone::runtime, beside other libraries, by the host's clock.
// docs/gemm.md has the commands and the method.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "bench/calls/contenders.hpp"
#include "family/data/elements.hpp"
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
  int precision = 32;
  std::vector<std::string> left_out;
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

std::size_t bytes_of(const Family& gemm, const std::string& buffer, const Problem& problem) {
  const auto spec = std::ranges::find(gemm.buffers, buffer, &BufferSpec::name);
  const std::int64_t elements = spec->elements.evaluate(gemm.bind(gemm.fallback(), problem));
  return static_cast<std::size_t>(elements) * element_bytes(problem.precision);
}

template <typename Action>
void with_storage(Precision precision, Action action) {
  const std::size_t bytes = component_bytes(precision);
  if (bytes == 2) action(Components<Half, float>());
  if (bytes == 4) action(Components<float>());
  if (bytes == 8) action(Components<double>());
}

Matrices random_matrices(const Family& gemm, Precision precision,
                         const std::vector<NamedValues>& problems) {
  Random random(1);
  const auto fill = [&](const std::string& buffer) {
    std::string bytes;
    for (const NamedValues& sizes : problems) {
      bytes.resize(std::max(bytes.size(), bytes_of(gemm, buffer, {precision, sizes, {}})));
    }
    with_storage(precision, [&](auto storage) {
      for (std::size_t i = 0; i < storage.count(bytes); ++i) {
        storage.set(bytes, i, 2 * random.uniform() - 1);
      }
    });
    return bytes;
  };
  return {precision, fill("a"), fill("b"), fill("c")};
}

// A time counts only if all libraries give the same product.
void compare_products(const std::vector<Contender*>& contenders, const Problem& problem,
                      std::size_t bytes) {
  // Rounding stays far below this, but not in single precision that is reduced to TF32.
  const auto k = static_cast<double>(problem.sizes.at("k"));
  const std::size_t size = component_bytes(problem.precision);
  const double tolerance =
      size == 2 ? 1e-2 * std::sqrt(k) : (size == 4 ? 1e-6 : 1e-14) * (10 * std::sqrt(k) + k);
  std::string first;
  for (Contender* contender : contenders) {
    contender->multiply(problem.sizes, 1);
    const std::string c = contender->read_c(bytes);
    if (first.empty()) first = c;
    with_storage(problem.precision, [&](auto storage) {
      for (std::size_t i = 0; i < storage.count(c); ++i) {
        if (std::abs(storage.get(c, i) - storage.get(first, i)) < tolerance) continue;
        throw Error("{} and {} disagree at {}", contenders[0]->name(), contender->name(),
                    label_of(problem.sizes));
      }
    });
  }
}

// Each one's median microseconds a call. They take turns, so that all meet the same conditions.
std::vector<double> time_calls(const std::vector<Contender*>& contenders, const NamedValues& sizes,
                               bool is_cpu) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int burst = 0; burst < kBursts; ++burst) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      // OpenBLAS's threads keep the cores busy for a while after its last call.
      if (is_cpu && i == 0) std::this_thread::sleep_for(std::chrono::milliseconds(200));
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
  const Precision precision = static_cast<Precision>(settings.precision);
  std::vector<NamedValues> problems;
  for (const WeightedProblem& problem :
       problems_in(read_problems(settings.problems, gemm), precision)) {
    problems.push_back(gemm.all_sizes({precision, problem.sizes, {}}));
  }
  if (problems.empty()) throw Error("{} has no problem in this precision", settings.problems);

  const OpenDevice device(choose_devices(query_devices(), settings.devices).at(0).at(0));
  fmt::print("{}, driver {}, precision {}\n", device.info.identity.name,
             device.info.details.driver_version, settings.precision);
  const Matrices matrices = random_matrices(gemm, precision, problems);
  HoneContender hone(device, matrices, settings.results);
  std::vector<std::unique_ptr<Contender>> rivals;
  std::vector<Contender*> contenders = {&hone};
  for (const auto& [name, load] : {std::pair("CLBlast", &load_clblast),
                                   {"cuBLAS", &load_cublas},
                                   {"OpenBLAS", &load_openblas}}) {
    if (std::ranges::count(settings.left_out, name) > 0) continue;
    try {
      contenders.push_back(rivals.emplace_back(load(device, matrices)).get());
    } catch (const Error& error) {
      fmt::print("{} is left out: {}\n", name, error.what());
    }
  }

  std::vector<std::vector<double>> times;
  for (const NamedValues& sizes : problems) {
    const Problem problem{precision, sizes, {}};
    compare_products(contenders, problem, bytes_of(gemm, "c", problem));
    times.push_back(time_calls(contenders, sizes, device.info.identity.type == "CPU"));
  }
  report(hone, contenders, problems, times, settings.shows_rows);
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  hone::bench::Settings settings;
  CLI::App app("Times matrix products through Hone::runtime, beside other libraries");
  app.add_option("problems", settings.problems, "A problems file, as for hone tune")->required();
  app.add_option("--precision", settings.precision, "16, 32 (the default), 64, 3232 or 6464")
      ->check(CLI::IsMember({16, 32, 64, 3232, 6464}));
  app.add_option("--without", settings.left_out, "Libraries to leave out")
      ->check(CLI::IsMember({"CLBlast", "cuBLAS", "OpenBLAS"}));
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
