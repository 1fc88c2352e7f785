#include "tuner/measure/worker/evaluator.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

// Thrown once a kernel has gone wrong, since it may have damaged anything in this process.
struct Spoilt {};

// The time below which a device's timer is lying: no launch is shorter than 50 ns, and no device
// comes near a petabyte a second or ten petaflops.
double shortest_possible_ms(const Workload& workload, const NamedValues& sizes) {
  const Family& family = workload.family;
  const auto work =
      static_cast<double>(evaluate_constant(family, family.work, workload.problem(sizes)));
  return std::max(50e-6, work / (family.work_is_flops ? 1e13 : 1e12));
}

}  // namespace

Evaluator::Evaluator(const DeviceInfo& device, cl_device_id handle, Supervisor& supervisor,
                     RowLibrary* library)
    : supervisor_(supervisor),
      library_(library),
      device_(device, handle),
      compiler_(device_, supervisor) {}

Report Evaluator::run(const Job& job) {
  try {
    const auto run_request = [&](const auto& request) { return run(job, request); };
    return {.kind = Report::Kind::kDone, .text = std::visit(run_request, job.request)};
  } catch (const Spoilt&) {
    return {Report::Kind::kSpoilt};
  }
}

std::string Evaluator::run(const Job& job, const ScreenRequest& request) {
  // Skipping its work is the easiest way for a kernel to be fast, so a leap ahead is looked into.
  constexpr double kLeap = 0.9;
  constexpr double kRepeatSeconds = 0.002;
  const Workload& workload = *job.workload;
  const std::vector<Program> programs = compile(job, request.sizes);
  Checker& checker = keep(workload, request.sizes, request.keeps_buffers);
  for (const FurtherSizes& further : request.further) keep(workload, further.sizes, true);

  Entrants entrants = enter(job, request.sizes, programs, checker);
  for_each(entrants, [&](Entrant& entrant) { entrant.check(checker); });
  if (entrants.empty()) return "";
  for (const FurtherSizes& further : request.further)
    upload(find_kept(workload, further.sizes)->buffers());
  supervisor_.await(Turn::kTime);
  double best_ms = request.best_ms;
  for_each(entrants, [&](Entrant& entrant) {
    entrant.screen(request.best_ms, workload.least_samples, device().settings());
    entrant.sum_up(workload.times_launches_apart());
    const double time_ms = entrant.measurement.time_ms;
    const bool leaps = best_ms == 0 || time_ms < kLeap * best_ms;
    time_further(workload, request, entrant);
    if (leaps) {
      best_ms = time_ms;
    } else {
      entrant.report();
    }
  });
  supervisor_.release();
  for_each(entrants, [&](Entrant& entrant) {
    if (!request.further.empty()) give_runner(workload, request.sizes, checker, entrant);
    entrant.check_after_repeats(checker, entrant.measurement.time_ms < 10 ? kRepeatSeconds : 0,
                                Checker::Extent::kStart);
    entrant.report();
  });
  return "";
}

std::string Evaluator::run(const Job& job, const RaceRequest& request) {
  const Workload& workload = *job.workload;
  const std::vector<Program> programs = compile(job, request.sizes);
  // Buffers of a race's sizes may be larger than the number of workers allows for, so they go
  // again.
  std::optional<Checker> own;
  Checker* checker = find_kept(workload, request.sizes);
  if (checker == nullptr) checker = &own.emplace(device_, workload, request.sizes, false);

  Entrants entrants = enter(job, request.sizes, programs, *checker);
  if (request.confirms) {
    for_each(entrants, [&](Entrant& entrant) {
      // Some drivers compile in the first run, which therefore has a longer time limit.
      supervisor_.await(Turn::kCheck);
      entrant.run_first();
      supervisor_.release();
      entrant.check_after_repeats(*checker, request.allowance_s, Checker::Extent::kWhole);
      entrant.sum_up(false);
      entrant.report();
    });
    return join({checker->notes().begin(), checker->notes().end()}, "\n");
  }
  for_each(entrants, [&](Entrant& entrant) { entrant.check(*checker); });
  return entrants.empty() ? "" : race(workload, request.allowance_s, entrants);
}

// Verifying takes no turn: nearly all of it is the library compiling, and its launches are tiny.
std::string Evaluator::run(const Job& job, const VerifyRequest& request) {
  const Stopwatch verifying;
  Measurement outcome;
  outcome.values = job.candidates[0];
  if (request.timed_at.empty()) {
    outcome.detail = join(library_->verify(device_, *job.workload, outcome.values, request.routine,
                                           [&] { supervisor_.begin(Step::kCompile, 0); }),
                          "\n");
    if (!outcome.detail.empty()) outcome.status = Status::kWrongInLibrary;
  } else {
    outcome.launch_ms =
        library_->time_calls(device_, *job.workload, outcome.values, request, supervisor_);
  }
  outcome.time_ms = verifying.seconds() * 1e3;
  outcome.samples = 1;
  supervisor_.report(0, outcome);
  return "";
}

std::vector<Program> Evaluator::compile(const Job& job, const NamedValues& sizes) {
  std::vector<Program> programs = job.workload->set().calls_library
                                      ? std::vector<Program>(job.candidates.size())
                                      : compiler_.programs_for(job, sizes);
  supervisor_.begin(Step::kSetup);
  return programs;
}

Checker* Evaluator::find_kept(const Workload& workload, const NamedValues& sizes) {
  return &workload == kept_workload_ && kept_.contains(sizes) ? kept_.at(sizes).checker.get()
                                                              : nullptr;
}

Checker& Evaluator::keep(const Workload& workload, const NamedValues& sizes, bool stays) {
  if (Checker* kept = find_kept(workload, sizes)) return *kept;
  if (std::exchange(kept_workload_, &workload) != &workload) kept_.clear();
  if (!stays) std::erase_if(kept_, [](const auto& entry) { return !entry.second.stays; });
  return *(kept_[sizes] = {std::make_unique<Checker>(device_, workload, sizes, true), stays})
              .checker;
}

// In a turn of its own, which others can share.
void Evaluator::upload(Buffers& buffers) {
  if (!buffers.needs_upload()) return;
  supervisor_.begin(Step::kSetup);
  supervisor_.await(Turn::kCheck);
  supervisor_.only_copy();
  buffers.upload();
  supervisor_.release();
}

void Evaluator::give_runner(const Workload& workload, const NamedValues& sizes, Checker& checker,
                            Entrant& entrant) {
  const Configuration& values = entrant.measurement.values;
  RunPlan plan = checker.plan(values);
  entrant.move_to(
      workload.set().calls_library
          ? library_->make_runner(device_, workload, checker.buffers(), values, std::move(plan))
          : make_kernel_runner(device_, workload, checker.buffers(), entrant.program(),
                               std::move(plan)),
      checker.buffers(), shortest_possible_ms(workload, sizes));
}

// Those that can be launched, each with its reference computed.
Evaluator::Entrants Evaluator::enter(const Job& job, const NamedValues& sizes,
                                     const std::vector<Program>& programs, Checker& checker) {
  const Workload& workload = *job.workload;
  Program& reference = references_[&workload];
  Entrants entrants;
  for (std::size_t i = 0; i < job.candidates.size(); ++i) {
    Entrant entrant(supervisor_, i, job.candidates[i], programs[i]);
    try {
      supervisor_.begin(Step::kSetup);
      checker.plan(job.candidates[i]);
      checker.prepare(job.candidates[i], reference);
      supervisor_.begin(Step::kCompile, i);
      if (!programs[i].log.empty()) throw Rejection{Status::kCompileError, programs[i].log};
      give_runner(workload, sizes, checker, entrant);
      entrants.push_back(std::move(entrant));
    } catch (const Rejection& rejection) {
      entrant.reject(rejection);
    }
  }
  supervisor_.begin(Step::kSetup);
  if (!entrants.empty()) upload(checker.buffers());
  for (const Entrant& entrant : entrants) {
    if (checker.has_reference(entrant.measurement.values)) continue;
    supervisor_.await(Turn::kCheck);
    checker.compute(entrant.measurement.values, reference, supervisor_);
    supervisor_.release();
  }
  return entrants;
}

void Evaluator::for_each(Entrants& entrants, const std::function<void(Entrant&)>& step) {
  for (Entrant& entrant : entrants) {
    try {
      step(entrant);
    } catch (const Rejection& rejection) {
      entrant.reject(rejection);
      if (rejection.status != Status::kDeviceLimit && rejection.status != Status::kBadTimer)
        throw Spoilt();
    }
  }
  std::erase_if(entrants, [](const Entrant& entrant) { return entrant.is_reported(); });
}

// The outputs are not compared, since nothing wins at these sizes without a race that does.
void Evaluator::time_further(const Workload& workload, const ScreenRequest& request,
                             Entrant& entrant) {
  constexpr std::size_t kSamples = 3;
  const Settings& settings = device().settings();
  const Configuration& values = entrant.measurement.values;
  std::vector<double>& times_ms = entrant.measurement.problem_ms;
  const auto note = [&](std::size_t problem, double time_ms) {
    times_ms.resize(std::max(times_ms.size(), problem + 1));
    times_ms[problem] = time_ms;
  };
  if (request.problem > 0 || !request.further.empty())
    note(request.problem, entrant.measurement.time_ms);
  for (const FurtherSizes& further : request.further) {
    const double judged_ms = entrant.measurement.time_at(further.judged_at);
    if (judged_ms == 0 || judged_ms >= further.below_ms) continue;
    // Where these sizes need more than the candidate has now, the race decides.
    try {
      if (workload.program_key(values, request.sizes) !=
          workload.program_key(values, further.sizes))
        continue;
      give_runner(workload, further.sizes, *find_kept(workload, further.sizes), entrant);
    } catch (const Error&) {
      continue;
    } catch (const Rejection&) {
      continue;
    }
    try {
      entrant.run_first();
      do {
        entrant.sample(settings.screening_burst);
        note(further.problem, median(entrant.samples_ms()));
      } while (entrant.samples_ms().size() < kSamples &&
               (further.best_ms == 0 || times_ms[further.problem] < 1.2 * further.best_ms));
    } catch (Rejection& rejection) {
      rejection.detail = fmt::format("at {}: {}", to_text(further.sizes), rejection.detail);
      throw;
    }
  }
}

std::string Evaluator::race(const Workload& workload, double allowance_s, Entrants& entrants) {
  const auto samples_of = [&] {
    std::vector<std::vector<double>> samples;
    samples.reserve(entrants.size());
    for (const Entrant& entrant : entrants) samples.push_back(entrant.samples_ms());
    return samples;
  };
  const auto finish = [&](Entrant& entrant) {
    entrant.sum_up(workload.times_launches_apart());
    entrant.report();
  };
  supervisor_.await(Turn::kTime);
  const Stopwatch racing;
  do {
    for_each(entrants, [&](Entrant& entrant) { entrant.sample(device().settings().race_burst); });
    if (entrants.empty()) return "";
    double best_ms = median(entrants[0].samples_ms());
    for (const Entrant& entrant : entrants)
      best_ms = std::min(best_ms, median(entrant.samples_ms()));
    // The time is better spent on those that are close.
    for_each(entrants, [&](Entrant& entrant) {
      if (has_lost_the_race(entrant.samples_ms(), best_ms, device().settings())) finish(entrant);
    });
    // So that nobody always follows the same rival.
    std::ranges::reverse(entrants);
  } while (!raced_enough(samples_of(), racing.seconds(), allowance_s));
  const std::optional<std::string> warning = disturbance(samples_of());
  for_each(entrants, finish);
  return warning.value_or("");
}

}  // namespace hone
