#include "tuner/measure/worker/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

// The time below which a device's timer is lying: no launch is shorter than 50 ns, and no device
// comes near a petabyte a second or ten petaflops.
double shortest_possible_ms(const Workload& workload, const NamedValues& sizes) {
  const Family& family = workload.family;
  const auto work =
      static_cast<double>(evaluate_constant(family, family.work, workload.problem(sizes)));
  return std::max(50e-6, work / (family.work_is_flops ? 1e13 : 1e12));
}

const Rejection kBadTimer{Status::kBadTimer,
                          "the device's timer is unusable: it reported an impossible time"};

}  // namespace

Evaluator::Evaluator(const DeviceInfo& device, Supervisor& supervisor, RowLibrary& library)
    : supervisor_(supervisor), library_(library), device_(device), compiler_(device_, supervisor) {}

Evaluator::Ending Evaluator::run(const Job& job) {
  return std::visit([&](const auto& request) { return run(job, request); }, job.request);
}

Evaluator::Ending Evaluator::run(const Job& job, const ScreenRequest& request) {
  const Workload& workload = *job.workload;
  std::vector<Entrant> entrants = prepare(job, request.sizes, true);
  supervisor_.begin(Step::kSetup);
  if (!request.further_sizes.empty() && !further_buffers_)
    further_buffers_.emplace(device_, workload, request.further_sizes);
  if (!check_all(workload, entrants)) return {true, ""};
  if (!entrants.empty()) supervisor_.await(Turn::kTime);
  for (Entrant& entrant : entrants) {
    screen(workload, request, entrant);
    if (!time_further(workload, request, entrant)) return {true, ""};
    report(entrant);
  }
  return {};
}

Evaluator::Ending Evaluator::run(const Job& job, const RaceRequest& request) {
  std::vector<Entrant> entrants = prepare(job, request.sizes, false);
  if (!check_all(*job.workload, entrants)) return {true, ""};
  if (entrants.empty()) return {};
  supervisor_.await(Turn::kTime);
  const std::string warning = race(*job.workload, request.allowance_s, entrants);
  // Buffers of a race's sizes may be larger than the number of workers allows for.
  entrants.clear();
  checker_.reset();
  return {false, warning};
}

// It takes no turn: nearly all of its time is the library compiling, and its launches are tiny.
Evaluator::Ending Evaluator::run(const Job& job, const VerifyRequest& request) {
  const Stopwatch verifying;
  const std::vector<std::string> failures =
      library_.verify(device_, *job.workload, job.candidates[0], request.routine,
                      [&] { supervisor_.begin(Step::kCompile, 0); });
  Measurement outcome;
  outcome.values = job.candidates[0];
  outcome.status = failures.empty() ? Status::kOk : Status::kWrongInLibrary;
  outcome.detail = join(failures, "\n");
  outcome.time_ms = verifying.seconds() * 1e3;
  outcome.samples = 1;
  supervisor_.report(0, outcome);
  return {};
}

std::vector<Evaluator::Entrant> Evaluator::prepare(const Job& job, const NamedValues& sizes,
                                                   bool shares_reference) {
  const Workload& workload = *job.workload;
  const KernelSet& set = workload.set();
  const std::vector<Program> programs = set.calls_library
                                            ? std::vector<Program>(job.candidates.size())
                                            : compiler_.programs_for(job, sizes);

  supervisor_.begin(Step::kSetup);
  if (!checker_ || !checker_->is_for(workload, sizes)) {
    further_buffers_.reset();
    checker_.emplace(device_, workload, sizes, shares_reference);
  }

  std::vector<Entrant> entrants(job.candidates.size());
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    Entrant& entrant = entrants[i];
    entrant.index = i;
    entrant.measurement.values = job.candidates[i];
    entrant.measurement.cost_s = programs[i].seconds;
    entrant.program = programs[i];
    entrant.shortest_possible_ms = shortest_possible_ms(workload, sizes);
    try {
      supervisor_.begin(Step::kSetup);
      RunPlan plan = checker_->plan(job.candidates[i]);
      checker_->prepare(job.candidates[i], references_[&workload]);
      supervisor_.begin(Step::kCompile, i);
      if (!programs[i].log.empty()) throw Rejection{Status::kCompileError, programs[i].log};
      entrant.runner = set.calls_library
                           ? library_.make_runner(device_, workload, checker_->buffers(),
                                                  job.candidates[i], std::move(plan))
                           : make_kernel_runner(device_, workload, checker_->buffers(), programs[i],
                                                std::move(plan));
    } catch (const Rejection& rejection) {
      reject(entrant, rejection);
    }
  }
  return entrants;
}

// Leaves the entrants that are right. False if the worker is spoilt.
bool Evaluator::check_all(const Workload& workload, std::vector<Entrant>& entrants) {
  const auto is_reported = [](const Entrant& entrant) { return entrant.reported; };
  std::erase_if(entrants, is_reported);
  supervisor_.begin(Step::kSetup);
  for (const Entrant& entrant : entrants) {
    if (checker_->has_reference(entrant.measurement.values)) continue;
    supervisor_.await(Turn::kCheck);
    checker_->compute(entrant.measurement.values, references_[&workload]);
    supervisor_.release();
  }
  for (Entrant& entrant : entrants) {
    if (!check(entrant)) return false;
  }
  std::erase_if(entrants, is_reported);
  return true;
}

// False if the worker is spoilt.
bool Evaluator::check(Entrant& entrant) {
  const auto announce = [&](Step step) { supervisor_.begin(step, entrant.index); };
  supervisor_.begin(Step::kSetup, entrant.index);
  supervisor_.await(Turn::kCheck);
  const Stopwatch checking;
  checker_->buffers().restore_all(entrant.measurement.values);
  try {
    entrant.first = entrant.runner->run_first(announce);
  } catch (const Rejection& rejection) {
    supervisor_.release();
    reject(entrant, rejection);
    return rejection.status == Status::kDeviceLimit;
  }
  entrant.run_ms = entrant.first.ms;
  announce(Step::kSetup);
  // Transfers delay the time stamps of a short kernel, so only the comparing is outside the turn.
  const std::optional<std::string> overrun = checker_->buffers().find_overrun();
  std::optional<Rejection> fault = overrun ? Rejection{Status::kOutOfBounds, *overrun}
                                           : checker_->find_changed_input(Checker::Extent::kStart);
  const std::string& outputs = checker_->buffers().read_outputs();
  supervisor_.release();
  if (!fault) fault = checker_->compare(entrant.measurement.values, outputs);
  entrant.measurement.cost_s += checking.seconds();
  if (fault) reject(entrant, *fault);
  return !fault;
}

// Adds one sample, or rejects the entrant.
void Evaluator::sample(Entrant& entrant, Buffers& buffers, const BurstRule& rule) {
  const Stopwatch sampling;
  supervisor_.begin(Step::kRun, entrant.index);
  const Burst burst = burst_for(entrant.run_ms, rule);
  const std::size_t count = burst.counted;
  // This keeps an update in place finite.
  buffers.restore_outputs(entrant.measurement.values);
  std::vector<RunTime> runs;
  try {
    runs = entrant.runner->run(burst.warm_ups + count);
  } catch (const Rejection& rejection) {
    return reject(entrant, rejection);
  }
  const auto mean = [&](auto time_of) {
    double sum = 0;
    for (const RunTime& run : std::span(runs).last(count)) sum += time_of(run);
    return sum / static_cast<double>(count);
  };
  entrant.run_ms = mean([](const RunTime& run) { return run.ms; });
  const bool lost_a_run = std::ranges::any_of(runs, [&](const RunTime& run) {
    // A timer's steps can make a run of a microsecond look like none, but not a longer one.
    return run.ms == 0 && (entrant.run_ms > 0.002 || run.launch_ms.empty());
  });
  if (lost_a_run || entrant.run_ms < entrant.shortest_possible_ms)
    return reject(entrant, kBadTimer);
  entrant.samples_ms.push_back(entrant.run_ms);
  entrant.launch_samples_ms.resize(runs[0].launch_ms.size());
  for (std::size_t i = 0; i < entrant.launch_samples_ms.size(); ++i) {
    entrant.launch_samples_ms[i].push_back(
        mean([&](const RunTime& run) { return run.launch_ms[i]; }));
  }
  entrant.measurement.cost_s += sampling.seconds();
}

void Evaluator::screen(const Workload& workload, const ScreenRequest& request, Entrant& entrant) {
  const std::int64_t least = workload.least_samples;
  const Settings& settings = device_.info.settings();
  if (least == 0 && is_hopeless(entrant.first.ms, request.best_ms, settings)) {
    entrant.samples_ms = {entrant.first.ms};
    for (const double launch_ms : entrant.first.launch_ms)
      entrant.launch_samples_ms.push_back({launch_ms});
  } else {
    while (!entrant.reported && (std::ssize(entrant.samples_ms) < least ||
                                 !screened_enough(entrant.samples_ms, request.best_ms, settings)))
      sample(entrant, checker_->buffers(), settings.screening_burst);
  }
  sum_up(workload, entrant);
}

// The outputs are not compared, since nothing wins at these sizes without a race that does.
// False if the worker is spoilt.
bool Evaluator::time_further(const Workload& workload, const ScreenRequest& request,
                             Entrant& entrant) {
  constexpr std::size_t kSamples = 3;
  if (entrant.reported || entrant.measurement.time_ms >= request.further_below_ms) return true;
  const auto announce = [&](Step step) { supervisor_.begin(step, entrant.index); };
  const Configuration& values = entrant.measurement.values;
  RunPlan plan;
  try {
    // Where these sizes need more than the candidate has now, the race decides.
    if (workload.program_key(values, request.sizes) !=
            workload.program_key(values, request.further_sizes) ||
        why_too_large(workload, values, request.further_sizes, device_.info)) {
      return true;
    }
    plan = plan_run(workload.family, workload.set().procedure, values,
                    workload.problem(request.further_sizes));
  } catch (const Error&) {
    return true;
  }
  announce(Step::kSetup);
  Buffers& buffers = further_buffers_.value();
  buffers.restore_all(values);
  try {
    entrant.runner =
        make_kernel_runner(device_, workload, buffers, entrant.program, std::move(plan));
    entrant.run_ms = entrant.runner->run_first(announce).ms;
    if (const auto overrun = buffers.find_overrun())
      throw Rejection{Status::kOutOfBounds, *overrun};
  } catch (const Rejection& rejection) {
    reject(entrant, {rejection.status,
                     fmt::format("at {}: {}", to_text(request.further_sizes), rejection.detail)});
    return rejection.status == Status::kDeviceLimit;
  }
  entrant.samples_ms.clear();
  while (!entrant.reported && entrant.samples_ms.size() < kSamples)
    sample(entrant, buffers, device_.info.settings().screening_burst);
  if (!entrant.reported) entrant.measurement.further_ms = median(entrant.samples_ms);
  return true;
}

std::string Evaluator::race(const Workload& workload, double allowance_s,
                            std::vector<Entrant>& entrants) {
  const Stopwatch racing;
  std::vector<std::vector<double>> samples;
  do {
    for (Entrant& entrant : entrants)
      sample(entrant, checker_->buffers(), device_.info.settings().race_burst);
    std::erase_if(entrants, [](const Entrant& entrant) { return entrant.reported; });
    if (entrants.empty()) return "";
    // So that nobody always follows the same rival.
    std::reverse(entrants.begin(), entrants.end());
    samples.clear();
    for (const Entrant& entrant : entrants) samples.push_back(entrant.samples_ms);
  } while (!raced_enough(samples, racing.seconds(), allowance_s));
  for (Entrant& entrant : entrants) {
    sum_up(workload, entrant);
    report(entrant);
  }
  return disturbance(samples).value_or("");
}

void Evaluator::sum_up(const Workload& workload, Entrant& entrant) {
  if (entrant.reported) return;
  summarise(entrant.samples_ms, entrant.measurement);
  if (workload.times_launches_apart()) {
    for (const auto& samples : entrant.launch_samples_ms)
      entrant.measurement.launch_ms.push_back(median(samples));
  }
}

void Evaluator::report(Entrant& entrant) {
  if (!std::exchange(entrant.reported, true))
    supervisor_.report(entrant.index, entrant.measurement);
}

void Evaluator::reject(Entrant& entrant, const Rejection& rejection) {
  entrant.measurement.status = rejection.status;
  entrant.measurement.detail = rejection.detail;
  report(entrant);
}

}  // namespace hone
