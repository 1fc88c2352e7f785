#include "tests/scheduling/fake_workers.hpp"

#include <algorithm>

namespace hone::test {

using Kind = Report::Kind;

std::size_t FakeWorkers::start() {
  processes_[started] = {};
  return started++;
}

void FakeWorkers::send(std::size_t worker, const Json& message) {
  const JsonValue json = JsonValue::parse(message.line(), "the pool");
  if (json.is_text()) return processes_.at(worker).checks_left > 0 ? check(worker) : time(worker);
  if (const auto device = json.find("device")) return open(worker, device_info_from(*device));
  Process& process = processes_.at(worker);
  if (!process.has_context) return;
  auto& workload = process.workloads[json["workload_id"].integer()];
  if (!workload) workload = std::make_shared<Workload>(workload_from(json["workload"]));
  process.job = jobs.emplace_back(job_from(json["job"], workload));
  compile(worker);
}

void FakeWorkers::open(std::size_t worker, const DeviceInfo& device) {
  const auto contexts =
      std::ranges::count_if(processes_, [](const auto& other) { return other.second.has_context; });
  if (static_cast<std::size_t>(contexts) >= most_contexts) {
    return say(worker, now_s_, {Kind::kTrouble, {}, {}, {}, {}, "clCreateContext failed"});
  }
  processes_.at(worker).has_context = true;
  const Timer used = device.timer == Timer::kToCheck ? timer : device.timer;
  say(worker, now_s_, {Kind::kOpened, {}, {}, {}, {}, used == Timer::kHost ? "host" : ""});
}

void FakeWorkers::compile(std::size_t worker) {
  Process& process = processes_.at(worker);
  double& at_s = process.compiles_until_s = now_s_;
  for (std::size_t i = 0; i < process.job.candidates.size(); ++i) {
    say(worker, at_s, {Kind::kStep, Step::kCompile, {}, i, {}, {}});
    const Fate its = fate(process.job, process.job.candidates[i]);
    at_s += its.compile_s;
    process.checks_left += its.checks;
  }
  want_turn(worker, at_s);
  for (const auto& other : processes_)
    compiled_during_timing |= other.second.times_until_s > now_s_;
}

void FakeWorkers::want_turn(std::size_t worker, double at_s) {
  const Turn turn = processes_.at(worker).checks_left > 0 ? Turn::kCheck : Turn::kTime;
  say(worker, at_s, {Kind::kWant, {}, turn, {}, {}, {}});
}

void FakeWorkers::check(std::size_t worker) {
  for (const auto& other : processes_) {
    launched_together |= other.second.launches_until_s > now_s_;
    copied_during_timing |= other.second.times_until_s > now_s_;
  }
  Process& process = processes_.at(worker);
  --process.checks_left;
  process.launches_until_s = now_s_ + 0.1;
  process.copies_until_s = process.launches_until_s + 1;
  say(worker, now_s_, {Kind::kStep, Step::kSetup, {}, 0, {}, {}});
  say(worker, process.launches_until_s, {Kind::kCopying, {}, {}, {}, {}, {}});
  say(worker, process.copies_until_s, {Kind::kRelease, {}, {}, {}, {}, {}});
  want_turn(worker, process.copies_until_s);
}

void FakeWorkers::time(std::size_t worker) {
  constexpr std::int64_t kSamples = 10;
  std::size_t timing = 1;
  for (const auto& other : processes_) {
    timing += other.second.times_until_s > now_s_ ? 1 : 0;
    compiled_during_timing |= other.second.compiles_until_s > now_s_;
    copied_during_timing |= other.second.copies_until_s > now_s_;
  }
  most_timing_at_once = std::max(most_timing_at_once, timing);

  Process& process = processes_.at(worker);
  double& at_s = process.times_until_s = now_s_;
  for (std::size_t i = 0; i < process.job.candidates.size(); ++i) {
    const Fate its = fate(process.job, process.job.candidates[i]);
    say(worker, at_s, {Kind::kStep, Step::kRun, {}, i, {}, {}});
    if (its.fault == Fate::Fault::kCrashes) lines_.emplace(at_s, WorkerLine{worker, std::nullopt});
    if (its.fault == Fate::Fault::kCrashes || its.fault == Fate::Fault::kHangs) return;
    if (its.fault == Fate::Fault::kResetsDevice) {
      return say(worker, resets_at_s.emplace_back(at_s + 2),
                 {Kind::kTrouble, {}, {}, {}, {}, "clFinish failed"});
    }
    Measurement outcome;
    outcome.values = process.job.candidates[i];
    outcome.time_ms = its.time_ms;
    outcome.samples = kSamples;
    outcome.cost_s = its.compile_s;
    outcome.problem_ms = further_times(process.job, outcome);
    if (std::holds_alternative<VerifyRequest>(process.job.request))
      outcome.launch_ms = {its.time_ms, library_ms};
    if (its.fault == Fate::Fault::kWrong) {
      outcome.status = Status::kWrongResult;
      outcome.detail = "made up to be wrong";
    }
    at_s += kSamples * its.time_ms / 1e3;
    say(worker, at_s, {Kind::kOutcome, {}, {}, i, outcome, {}});
  }
  say(worker, at_s, {Kind::kDone, {}, {}, {}, {}, {}});
}

std::vector<double> FakeWorkers::further_times(const Job& job, const Measurement& own) const {
  const auto* screen = std::get_if<ScreenRequest>(&job.request);
  if (screen == nullptr) return {};
  std::vector<double> times_ms(screen->problem + 1);
  times_ms.back() = own.time_ms;
  for (const FurtherSizes& further : screen->further) {
    times_ms.resize(std::max(times_ms.size(), further.problem + 1));
    const double judged_ms = times_ms.at(further.judged_at);
    if (judged_ms > 0 && judged_ms < further.below_ms)
      times_ms[further.problem] =
          fate({job.workload, {}, ScreenRequest{further.sizes}}, own.values).time_ms;
  }
  return times_ms;
}

void FakeWorkers::say(std::size_t worker, double at_s, const Report& report) {
  lines_.emplace(at_s, WorkerLine{worker, to_json(report).line()});
}

void FakeWorkers::kill(std::size_t worker) {
  if (processes_.erase(worker) == 0) return;
  std::erase_if(lines_, [&](const auto& line) { return line.second.worker == worker; });
  lines_.emplace(now_s_, WorkerLine{worker, std::nullopt});
}

std::optional<WorkerLine> FakeWorkers::next_line(double patience_s) {
  if (patience_s > 0) on_wait();
  if (lines_.empty() || lines_.begin()->first > now_s_ + patience_s) {
    now_s_ += patience_s;
    return std::nullopt;
  }
  auto next = lines_.extract(lines_.begin());
  now_s_ = std::max(now_s_, next.key());
  return std::move(next.mapped());
}

const NamedValues& sizes_of(const Job& job) {
  if (const auto* verify = std::get_if<VerifyRequest>(&job.request)) return verify->timed_at;
  const auto* screen = std::get_if<ScreenRequest>(&job.request);
  return screen != nullptr ? screen->sizes : std::get<RaceRequest>(job.request).sizes;
}

DeviceInfo fake_device(bool is_host) {
  DeviceInfo device;
  device.identity = {"Acme", is_host ? "CPU" : "GPU", "", "Made-up device"};
  device.is_host = is_host;
  device.max_group_size = 1024;
  device.max_item_sizes = {1024, 1024, 64};
  device.local_bytes = 1 << 15;
  device.global_bytes = device.max_buffer_bytes = 1 << 30;
  device.details.extensions = "cl_khr_fp64";
  return device;
}

}  // namespace hone::test
