#include "bench/versus/retime.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "tuner/clblast/library_runner.hpp"

namespace hone::bench {
namespace {

std::unique_ptr<Runner> runner_for(const OpenDevice& device, const Contender& contender,
                                   const Buffers& buffers, const NamedValues& sizes) {
  const Workload& workload = *contender.workload;
  const RunPlan plan = plan_run(workload.family, workload.set().procedure, contender.values,
                                workload.problem(sizes));
  if (workload.set().calls_library) {
    static const std::unique_ptr<RowLibrary> library = make_clblast_library();
    return library->make_runner(device, workload, buffers, contender.values, plan);
  }
  const std::string source = workload.candidate_text(contender.values, sizes);
  // Never released, since the driver may be gone by the time that statics are.
  static auto& programs = *new std::map<std::string, Program>;
  if (!programs.contains(source))
    programs[source] = compile(device, source, workload.build_options);
  if (!programs[source].log.empty()) throw Error("{}", programs[source].log);
  return make_kernel_runner(device, workload, buffers, programs[source], plan);
}

}  // namespace

std::vector<double> retime(const OpenDevice& device, const std::vector<Contender>& contenders,
                           const NamedValues& sizes) {
  // A CPU's threads take a while to settle, and its speed wanders.
  const double burst_ms = device.info.is_host ? 40 : 3;
  const int kernel_rounds = device.info.is_host ? 41 : 11;
  const int rounds = contenders.at(0).workload->family.is_threshold ? 3 : kernel_rounds;
  Buffers buffers(device, *contenders[0].workload, sizes);
  buffers.restore_all(contenders[0].values);
  std::vector<std::unique_ptr<Runner>> runners;
  std::vector<std::size_t> bursts;
  std::vector<std::vector<double>> times(contenders.size());
  try {
    for (const Contender& contender : contenders) {
      const double run_ms =
          runners.emplace_back(runner_for(device, contender, buffers, sizes))->run(2)[1].ms;
      bursts.push_back(static_cast<std::size_t>(std::clamp(burst_ms / run_ms, 2.0, 60.0)));
    }
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t i = 0; i < runners.size(); ++i) {
        buffers.restore_outputs(contenders[i].values);
        const std::vector<RunTime> runs = runners[i]->run(bursts[i]);
        for (const RunTime& run : std::span(runs).last(runs.size() / 2)) times[i].push_back(run.ms);
      }
    }
  } catch (const Rejection& rejection) {
    throw Error("{}", rejection.detail);
  }
  std::vector<double> medians;
  for (std::vector<double>& samples : times) {
    std::ranges::sort(samples);
    medians.push_back(samples[samples.size() / 2]);
  }
  return medians;
}

}  // namespace hone::bench
