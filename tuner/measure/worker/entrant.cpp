#include "tuner/measure/worker/entrant.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <span>
#include <utility>

#include "base/stopwatch.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {

Entrant::Entrant(Supervisor& supervisor, std::size_t index, Configuration values, Program program)
    : supervisor_(&supervisor), index_(index), program_(std::move(program)) {
  measurement.values = std::move(values);
  measurement.cost_s = program_.seconds;
}

void Entrant::move_to(std::unique_ptr<Runner> runner, Buffers& buffers,
                      double shortest_possible_ms) {
  runner_ = std::move(runner);
  buffers_ = &buffers;
  shortest_possible_ms_ = shortest_possible_ms;
  samples_ms_.clear();
  launch_samples_ms_.clear();
}

void Entrant::run_first() {
  announce(Step::kSetup);
  buffers_->restore_all(measurement.values);
  first_ = runner_->run_first([&](Step step) { announce(step); });
  run_ms_ = first_.ms;
  announce(Step::kSetup);
  require_guards();
}

void Entrant::require_guards() const {
  if (const auto overrun = buffers_->find_overrun())
    throw Rejection{Status::kOutOfBounds, *overrun};
}

void Entrant::compare(const Checker& checker, Checker::Extent extent) {
  supervisor_->only_copy();
  if (auto changed = checker.find_changed_input(extent)) throw *std::move(changed);
  const std::string& outputs = buffers_->read_outputs();
  supervisor_->release();
  if (auto wrong = checker.compare(measurement.values, outputs)) throw *std::move(wrong);
}

void Entrant::check(const Checker& checker) {
  announce(Step::kSetup);
  supervisor_->await(Turn::kCheck);
  const Stopwatch checking;
  run_first();
  compare(checker, Checker::Extent::kStart);
  measurement.cost_s += checking.seconds();
}

void Entrant::check_after_repeats(const Checker& checker, double repeat_s, Checker::Extent extent) {
  constexpr std::size_t kLeastRuns = 4;
  constexpr std::size_t kMostRuns = 1000;
  announce(Step::kSetup);
  supervisor_->await(Turn::kCheck);
  const Stopwatch checking;
  buffers_->restore_all(measurement.values);
  std::size_t runs = 0;
  const auto run = [&](std::size_t count) {
    announce(Step::kRun);
    buffers_->restore_outputs(measurement.values);
    run_ms_ = runner_->run(count).back().ms;
    runs += count;
  };
  try {
    for (const Stopwatch repeating;
         repeat_s > 0 &&
         (runs < kLeastRuns || (runs < kMostRuns && repeating.seconds() < repeat_s));) {
      run(run_ms_ > 0 && run_ms_ < 1 ? 16 : 1);
    }
    // Restoring the outputs restores their guards too.
    if (runs > 0) require_guards();
    run(1);
    announce(Step::kSetup);
    require_guards();
    compare(checker, extent);
  } catch (Rejection& rejection) {
    if (runs > 1) rejection.detail = fmt::format("after {} runs, {}", runs, rejection.detail);
    throw;
  }
  measurement.cost_s += checking.seconds();
}

void Entrant::sample(const BurstRule& rule) {
  const Stopwatch sampling;
  announce(Step::kRun);
  const Burst burst = burst_for(run_ms_, rule);
  // This keeps an update in place finite.
  buffers_->restore_outputs(measurement.values);
  const std::vector<RunTime> runs = runner_->run(burst.warm_ups + burst.counted);
  const auto mean = [&](auto time_of) {
    double sum = 0;
    for (const RunTime& run : std::span(runs).last(burst.counted)) sum += time_of(run);
    return sum / static_cast<double>(burst.counted);
  };
  run_ms_ = mean([](const RunTime& run) { return run.ms; });
  const bool lost_a_run = std::ranges::any_of(runs, [&](const RunTime& run) {
    // A timer's steps can make a run of a microsecond look like none, but not a longer one.
    return run.ms == 0 && (run_ms_ > 0.002 || run.launch_ms.empty());
  });
  if (lost_a_run || run_ms_ < shortest_possible_ms_) {
    throw Rejection{Status::kBadTimer,
                    "the device's timer is unusable: it reported an impossible time"};
  }
  samples_ms_.push_back(run_ms_);
  launch_samples_ms_.resize(runs[0].launch_ms.size());
  for (std::size_t i = 0; i < launch_samples_ms_.size(); ++i) {
    launch_samples_ms_[i].push_back(mean([&](const RunTime& run) { return run.launch_ms[i]; }));
  }
  measurement.cost_s += sampling.seconds();
}

void Entrant::screen(double best_ms, std::int64_t least_samples, const Settings& settings) {
  constexpr double kLongestDelayMs = 30;
  if (least_samples == 0 && is_hopeless(first_.ms, best_ms, settings)) {
    if (first_.ms > kLongestDelayMs) {
      samples_ms_ = {first_.ms};
      for (const double launch_ms : first_.launch_ms) launch_samples_ms_.push_back({launch_ms});
      return;
    }
    // Another worker's copy may have delayed the first run.
    sample(settings.screening_burst);
    if (is_hopeless(run_ms_, best_ms, settings)) return;
  }
  while (std::ssize(samples_ms_) < least_samples ||
         !screened_enough(samples_ms_, best_ms, settings))
    sample(settings.screening_burst);
}

void Entrant::sum_up(bool times_launches_apart) {
  summarise(
      samples_ms_.empty() ? std::vector{std::max(run_ms_, shortest_possible_ms_)} : samples_ms_,
      measurement);
  if (!times_launches_apart) return;
  for (const std::vector<double>& samples : launch_samples_ms_)
    measurement.launch_ms.push_back(median(samples));
}

void Entrant::report() {
  if (!std::exchange(is_reported_, true)) supervisor_->report(index_, measurement);
}

void Entrant::reject(const Rejection& rejection) {
  measurement.status = rejection.status;
  measurement.detail = rejection.detail;
  measurement.problem_ms.clear();
  report();
}

}  // namespace hone
