// How near Kernel::tune comes to the rows of a full `hone tune`. bench/self_tuning.sh runs it.
//
// usage: bench_self_tuning DEVICE TREE RESULT MxNxK SECONDS...
//
// It tunes gemm for that shape from the tables in TREE, and then times its row in turns with the
// one that RESULT has. Below 0.9 of that speed, it tunes on for the next of the SECONDS.
#include <fmt/core.h>

#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "results/result.hpp"
#include "runtime/runtime.hpp"
#include "tables/header.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {
namespace {

// By the tuner's rule for races, but on buffers and programs that neither search has seen.
std::vector<double> median_times(const OpenDevice& device, const Family& family,
                                 const NamedValues& sizes, const std::vector<Configuration>& rows) {
  constexpr int kRounds = 31;
  Workload workload = assemble_workload(family, kBuiltinSet, Precision::kSingle);
  workload.device = device.info.facts();
  Buffers buffers(device, workload, sizes);
  std::vector<Program> programs;
  programs.reserve(rows.size());
  for (const Configuration& row : rows)
    programs.push_back(
        compile(device, workload.candidate_text(row, sizes), workload.build_options));
  std::vector<std::vector<double>> samples(rows.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      buffers.restore_outputs(rows[i]);
      const auto runner = make_kernel_runner(
          device, workload, buffers, programs[i],
          plan_run(family, workload.set().procedure, rows[i], workload.problem(sizes)));
      const Burst burst = burst_for(runner->run(1)[0].ms, device.info.settings().race_burst);
      runner->run(burst.warm_ups + 1);
      for (const RunTime& run : runner->run(burst.counted)) samples[i].push_back(run.ms);
    }
  }
  std::vector<double> medians(rows.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

void compare(const std::vector<std::string>& words) {
  const OpenDevice device(choose_devices(query_devices(), {words.at(0), {}, {}}).at(0).at(0));
  const Family& family = *find_builtin_family("gemm");
  const Header header = read_header(words.at(1), "gemm", Precision::kSingle).value();
  const Result full = read_result(words.at(2));
  const auto problem = std::ranges::find(full.problems, words.at(3), [](const TunedProblem& one) {
    return fmt::format("{}x{}x{}", one.sizes.at("m"), one.sizes.at("n"), one.sizes.at("k"));
  });
  if (problem == full.problems.end()) throw std::runtime_error("the result lacks that shape");
  const NamedValues& sizes = problem->sizes;

  std::map<std::string, std::string> files = {{"gemm/family.json", family.text}};
  for (const SourceFiles& listed :
       {family.kernel_sets.at(kBuiltinSet).files, family.reference.files}) {
    for (const auto& names : {listed.prelude, listed.sources}) {
      for (const std::string& name : names)
        files["gemm/" + name] = read_family_sources(family, {name});
    }
  }
  const runtime::Kernel gemm(device.queue(), {{&header.table}, {files.begin(), files.end()}},
                             "gemm", Precision::kSingle);
  std::vector<runtime::Argument> shape;
  for (const auto& [name, size] : sizes) shape.emplace_back(name, size);
  const Configuration untuned = family.configuration_from(gemm.row(shape).parameters);
  double allowed_s = 0;
  double taken_s = 0;
  for (const std::string& seconds : std::span(words).subspan(4)) {
    const runtime::Tuning tuning = gemm.tune(shape, std::stod(seconds));
    allowed_s += std::stod(seconds);
    taken_s += tuning.seconds;
    const runtime::Row& row = gemm.row(shape);
    const std::vector<double> ms =
        median_times(device, family, sizes,
                     {family.configuration_from(name_values(full.parameter_names, problem->winner)),
                      untuned, family.configuration_from(row.parameters)});
    fmt::print(
        "{}: {:.1f} s of {:g}, {} rows; untuned {:.2f}, tuned {:.2f} of the full run's {}; {}\n",
        words[3], taken_s, allowed_s, tuning.tried, ms[0] / ms[1], ms[0] / ms[2],
        format_time(ms[0]), row.text);
    std::fflush(stdout);
    if (ms[0] / ms[2] >= 0.9) return;
  }
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) try {
  hone::compare({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_self_tuning: {}\n", error.what());
  return 1;
} catch (const hone::Rejection& rejection) {
  fmt::print(stderr, "bench_self_tuning: a row cannot run: {}\n", rejection.detail);
  return 1;
}
