// Kernel::tune: one task of the tuner, with threads for its workers.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "runtime/tuned.hpp"
#include "space/family_space.hpp"
#include "tuner/in_process/worker_threads.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/worker/device/opencl.hpp"
#include "tuner/pool/device_claim.hpp"
#include "tuner/tuning/task.hpp"

namespace hone {
namespace {

using runtime::Subject, runtime::Tuning;

class SubjectProvider : public KernelProvider {
 public:
  explicit SubjectProvider(const Subject& subject)
      : KernelProvider(subject.kernel_set, KnownRows::of_tables(subject.tables)),
        subject_(subject) {}

  Workload workload(const Family& family, Precision precision,
                    const DeviceInfo& device) const override {
    Workload made = assemble_workload(family, set(), precision, {subject_.read}, subject_.read);
    made.device = device.facts();
    made.borrowed = subject_.borrowed;
    return made;
  }

 private:
  const Subject& subject_;
};

// A launch cannot be interrupted, and a long one freezes a display or has the GPU reset. So the
// largest sizes are lowered until a run is likely to be short, and its buffers quick to fill.
NamedValues affordable_sizes(const Workload& workload, NamedValues sizes, const DeviceInfo& device,
                             double seconds) {
  // The slowest candidates take about 50 times as long as is likely.
  const double longest_run_s = std::min(seconds / 1000, device.is_host ? 0.1 : 0.01);
  constexpr double kBytesPerSecond = 100e6;
  constexpr std::int64_t kLeastLowered = 256;
  const auto is_affordable = [&] {
    const std::int64_t bytes = worker_bytes(workload, sizes);
    return likely_seconds(workload, sizes, device) <= longest_run_s &&
           static_cast<double>(bytes) <= kBytesPerSecond * seconds &&
           bytes <= device.global_bytes / 4;
  };
  while (!has_data_files(workload.family) && !is_affordable()) {
    std::int64_t largest = 0;
    for (const auto& size : workload.family.sizes) largest = std::max(largest, sizes[size.first]);
    if (largest < kLeastLowered) break;
    // Equal sizes stay equal, and the tiles that divided a size still do.
    const auto step = std::bit_floor(static_cast<std::uint64_t>(largest)) / 2;
    NamedValues lowered = with_replaced(sizes, largest, largest - static_cast<std::int64_t>(step));
    if (family_space(workload.family, device_rules(workload, lowered, device)).why_empty()) break;
    sizes = std::move(lowered);
  }
  return sizes;
}

// Compilers hardly gain from more threads, and the memory is the application's.
std::size_t thread_count(const DeviceInfo& device, std::int64_t buffer_bytes) {
  constexpr std::int64_t kContextBytes = 300 * kMebibyte;
  const auto fitting = device.global_bytes / 4 / (kContextBytes + buffer_bytes);
  const std::size_t wanted = std::min(os::core_count(), static_cast<std::size_t>(fitting));
  return device.is_host ? 1 : std::clamp<std::size_t>(wanted, 1, 4);
}

// The first results folder in which no other call is at work.
std::filesystem::path claim_results(const Subject& subject, std::optional<os::FileLock>& lock) {
  for (int number = 1;; ++number) {
    std::filesystem::path folder = subject.folder / std::to_string(number);
    make_folders(folder);
    if (lock.emplace(folder / "lock").try_lock()) return folder;
  }
}

void keep_findings(const Subject& subject, const TuneOptions& options, const TaskReport& report) {
  runtime::Findings findings;
  try {
    findings.add_from(options.out);
  } catch (const Error&) {
    // What can be read of a damaged file replaces it.
  }
  if (report.result) {
    findings.stand_ins.erase(subject.sizes);
    if (options.sizes != subject.sizes) findings.stand_ins[subject.sizes] = options.sizes;
    // The reference may have been mended.
    for (const Sample& sample : samples_of(*report.result)) {
      if (sample.status == Status::kOk) findings.wrong[sample.sizes].erase(sample.values);
    }
  }
  for (const auto& [sizes, rows] : report.wrong) {
    // A complete result knows better what a failure at other sizes means.
    if (sizes == options.sizes || report.ending != TaskReport::Ending::kComplete)
      findings.wrong[sizes].insert(rows.begin(), rows.end());
  }
  findings.write_to(options.out);
}

void run_task(Task& task, Pool& pool, double seconds, const std::function<bool()>& goes_on) {
  // However short the time, the row that would run is checked, and after a wrong one a few more.
  constexpr std::size_t kMostInOvertime = 4;
  constexpr double kRaceShare = 0.25;
  constexpr double kShareForSearch = 0.95;
  // The search must leave time for its last candidate, a short race and the winner's checks. The
  // more workers there are, the more finalists the racing one has to build.
  const double candidates_to_follow = 1 + 0.5 * static_cast<double>(pool.worker_count());
  task.shorten_races(kRaceShare);
  while (!task.is_done()) {
    if (!goes_on()) return task.stop("it was cancelled");
    const auto tried = static_cast<double>(task.evaluations() - task.report().reused);
    const double each_s = task.cost_s() / std::max(1.0, tried);
    if (pool.seconds() + candidates_to_follow * each_s > kShareForSearch * seconds) task.hurry();
    if (pool.seconds() > seconds && (task.best_ms() > 0 || task.evaluations() >= kMostInOvertime))
      task.stop("the time ran out");
    task.update();
    while (pool.has_room() && task.dispatch(pool)) continue;
    if (!pool.is_idle()) pool.advance();
  }
}

Tuning tune_subject(const Subject& subject, double seconds, const runtime::Progress& progress) {
  constexpr double kSecondsBetweenReports = 0.1;
  if (!std::isfinite(seconds) || seconds <= 0) throw Error("tune takes a time above 0 seconds");
  std::unique_ptr<Workers> workers = make_worker_threads(subject.device);
  const Stopwatch clock;
  Family family = subject.family;
  if (family.is_threshold)
    throw Error("{} is a threshold between sizes, which only hone tune can find", family.name);
  if (family.file.empty() && has_data_files(family))
    throw Error("{} has data files, so tune needs the path of its description", family.name);
  // Only Hone's own families are spared some of the checks.
  if (family.file.empty() && subject.kernel_set != kBuiltinSet) family.file = family.name;

  std::optional<Task> task;
  bool is_wanted = true;
  double reported_s = -1;
  const auto state = [&] {
    if (!task) return Tuning{clock.seconds()};
    return Tuning{clock.seconds(), task->evaluations(), task->best_ms(),
                  task->report().file.string()};
  };
  const auto goes_on = [&] {
    if (progress && is_wanted && clock.seconds() > reported_s + kSecondsBetweenReports) {
      is_wanted = progress(state());
      reported_s = clock.seconds();
    }
    return is_wanted;
  };

  DeviceInfo device = query_device(subject.device);
  const SubjectProvider provider(subject);
  const auto say_nothing = [](const std::string&) {};
  // Disturbed times are better than no check at all.
  const DeviceClaim claim({{device}}, say_nothing,
                          [&] { return !goes_on() || clock.seconds() > seconds / 2; });
  std::optional<os::FileLock> lock;
  TuneOptions options;
  options.out = claim_results(subject, lock);
  options.sizes = affordable_sizes(provider.workload(family, subject.precision, device),
                                   subject.sizes, device, seconds);
  options.starting_points = 8;
  options.can_kill_workers = false;
  TaskSetting setting{options, provider, 1, say_nothing};
  task.emplace(setting, family, subject.precision, device, 0);
  setting.workers = thread_count(device, task->worker_bytes());
  if (!task->is_done() && goes_on()) {
    Pool pool(*workers, {{device}}, {.workers = setting.workers, .contexts_are_scarce = true});
    device.timer = pool.check_timer(0);
    try {
      run_task(*task, pool, seconds, goes_on);
    } catch (...) {
      // Such as from `progress`. Wrong rows must be remembered all the same.
      task->stop("it failed");
      keep_findings(subject, options, task->report());
      throw;
    }
    keep_findings(subject, options, task->report());
  }
  workers.reset();
  if (is_wanted && !task->report().result)
    throw Error("{} could not be tuned: {}", family.name, task->report().reason);
  return state();
}

}  // namespace

Tuning runtime::Kernel::tune(const std::vector<Argument>& sizes, double seconds,
                             const Progress& progress) const {
  return tune_with(
      sizes, [&](const Subject& subject) { return tune_subject(subject, seconds, progress); });
}

}  // namespace hone
