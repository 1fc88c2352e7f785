#include "tuner/pool/pool.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace hone {
namespace {

// Drivers' compilers leak, so no worker lives for ever.
constexpr std::size_t kJobsPerWorker = 400;
constexpr double kDyingSeconds = 5;
// A GPU's driver opens one context at a time, so workers that all start together are all late.
constexpr std::ptrdiff_t kMostOpening = 3;

}  // namespace

Pool::Pool(Workers& workers, std::vector<DeviceGroup> groups, const PoolOptions& options)
    : workers_(workers),
      groups_(std::move(groups)),
      options_(options),
      sleeps_seen_(workers.sleep_count()) {}

Pool::~Pool() {
  for (Slot& slot : slots_) workers_.kill(slot.id);
  // So that whoever uses the device next finds it free.
  for (const double until_s = seconds() + 0.5; !slots_.empty() && seconds() < until_s;) {
    const auto line = workers_.next_line(0.02);
    if (line && !line->text)
      slots_.remove_if([&](const Slot& slot) { return slot.id == line->worker; });
  }
}

std::size_t Pool::busy_count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(slots_, [](const Slot& slot) { return slot.attempt.has_value(); }));
}

std::size_t Pool::alive_count() const {
  return static_cast<std::size_t>(std::ranges::count(slots_, false, &Slot::killed));
}

bool Pool::may_start() const {
  if (seconds() < rest_until_s_) return false;
  const auto opening = std::ranges::count_if(slots_, [](const Slot& slot) {
    return !slot.opened && !slot.killed && !slot.device->is_host;
  });
  if (opening >= kMostOpening && busy_count() == alive_count()) return false;
  const auto waiting = std::ranges::count(slots_, State::kWaiting, &Slot::state);
  if (busy_count() - static_cast<std::size_t>(waiting) >= options_.cores) return false;
  return busy_count() < options_.workers && std::ranges::none_of(slots_, [&](const Slot& slot) {
           const bool needs_quiet = slot.device->is_host && (slot.state == State::kWaiting ||
                                                             slot.state == State::kHasTurn);
           return needs_quiet || (slot.attempt && orders_.at(slot.attempt->order_id).order.alone);
         });
}

bool Pool::has_room() const {
  return queue_.empty() && may_start();
}

bool Pool::is_idle() const {
  // A killed worker that still has its turn keeps others from starting, until advance() sees it go.
  return orders_.empty() && may_start();
}

Timer Pool::check_timer(std::size_t group) {
  const auto set_timer = [&](Timer timer) {
    for (DeviceInfo& device : groups_.at(group)) device.timer = timer;
    return timer;
  };
  while (!make_room() && os::stop_signal() == 0) advance();
  set_timer(Timer::kToCheck);
  const std::size_t id = spawn(group).id;
  const std::size_t sleeps = sleeps_seen_;
  const double limit_s = seconds() + options_.compile_timeout_s + options_.run_timeout_s;
  for (;; advance()) {
    if (sleeps_seen_ != sleeps) return check_timer(group);
    const auto slot = std::ranges::find(slots_, id, &Slot::id);
    // What keeps the check from ending will show again in the first job, and be reported there.
    if (slot == slots_.end()) return set_timer(Timer::kDevice);
    if (slot->opened) return set_timer(*slot->opened);
    if (!slot->killed && (seconds() > limit_s || os::stop_signal() != 0)) retire(*slot);
  }
}

std::size_t Pool::submit(WorkOrder order) {
  const std::size_t id = next_id_++;
  queue_.push_back({id, order.job.candidates, false});
  orders_[id].order = std::move(order);
  start_queued();
  return id;
}

void Pool::cancel(std::size_t order_id) {
  std::erase_if(queue_, [&](const Attempt& attempt) { return attempt.order_id == order_id; });
  for (Slot& slot : slots_) {
    if (!slot.attempt || slot.attempt->order_id != order_id) continue;
    slot.attempt.reset();
    retire(slot);
  }
  orders_.erase(order_id);
}

void Pool::advance() {
  for (auto line = workers_.next_line(0.025); line; line = workers_.next_line(0)) {
    start_over_after_sleep();
    handle(*line);
    grant_turns();
  }
  start_over_after_sleep();
  for (Slot& slot : slots_) enforce_time_limit(slot);
  slots_.remove_if(
      [&](const Slot& slot) { return slot.killed && seconds_in_step(slot) > kDyingSeconds; });
  grant_turns();
  start_queued();
}

void Pool::start_queued() {
  while (!queue_.empty() && may_start()) {
    const WorkOrder& order = orders_.at(queue_.front().order_id).order;
    if (order.alone && busy_count() > 0) return;
    Slot* slot = queue_.front().needs_new_worker ? nullptr : idle_slot_for(order);
    if (slot == nullptr && !make_room()) return;
    start(slot != nullptr ? *slot : spawn(order.group), queue_.front());
    queue_.pop_front();
  }
}

Pool::Slot* Pool::idle_slot_for(const WorkOrder& order) {
  Slot* suitable = nullptr;
  for (Slot& slot : slots_) {
    if (slot.killed || slot.attempt || slot.group != order.group) continue;
    // One that had this workload last still has its buffers.
    if (suitable == nullptr || slot.last_workload == order.job.workload.get()) suitable = &slot;
  }
  return suitable;
}

// For a new worker, at an idle one's expense. False if that has to be gone first.
bool Pool::make_room() {
  for (Slot& slot : slots_) {
    if (alive_count() >= options_.workers && !slot.killed && !slot.attempt) retire(slot);
  }
  return !options_.contexts_are_scarce || slots_.size() < options_.workers;
}

Pool::Slot& Pool::spawn(std::size_t group) {
  const DeviceInfo& least_used =
      *std::ranges::min_element(groups_.at(group), {}, [&](const DeviceInfo& device) {
        return std::ranges::count_if(
            slots_, [&](const Slot& slot) { return slot.device == &device && !slot.killed; });
      });
  const std::size_t id = workers_.start();
  workers_.send(id, Json::object({{"device", to_json(least_used)}}));
  Slot& slot = slots_.emplace_back();
  slot.id = id;
  slot.group = group;
  slot.device = &least_used;
  return slot;
}

void Pool::start(Slot& slot, Attempt attempt) {
  WorkOrder& order = orders_.at(attempt.order_id).order;
  if (order.on_start) std::exchange(order.on_start, {})();
  Job job = order.job;
  job.candidates = attempt.candidates;
  const std::size_t workload_id =
      workload_ids_.emplace(job.workload, workload_ids_.size()).first->second;
  Json message = Json::object({{"workload_id", workload_id}, {"job", to_json(job)}});
  if (slot.known_workloads.insert(workload_id).second)
    message.set("workload", to_json(*job.workload));
  slot.last_workload = job.workload.get();
  slot.attempt = std::move(attempt);
  slot.finished.clear();
  slot.state = State::kPreparing;
  slot.step = Step::kSetup;
  slot.candidate.reset();
  slot.step_began_s = seconds();
  workers_.send(slot.id, message);
}

void Pool::handle(const WorkerLine& line) {
  const auto slot = std::ranges::find(slots_, line.worker, &Slot::id);
  if (slot == slots_.end()) return;
  if (!line.text) {
    if (slot->attempt)
      judge(*slot, Status::kCrash, "the driver " + workers_.cause_of_death(slot->id));
    slots_.erase(slot);
    return;
  }
  if (slot->killed) return;
  std::optional<Report> report;
  try {
    report = report_from(JsonValue::parse(*line.text, "a worker"));
  } catch (const Error&) {
    // A kernel that runs on the host can overwrite anything in its process.
  }
  if (report && report->kind == Report::Kind::kOpened) {
    slot->opened = report->text == "host" ? Timer::kHost : Timer::kDevice;
    any_has_opened_ = true;
  } else if (!slot->attempt) {
    retire(*slot);
  } else if (report && report->candidate.value_or(0) < slot->attempt->candidates.size()) {
    handle(*slot, *report);
  } else {
    judge(*slot, Status::kCrash, "the worker's memory was corrupted");
  }
}

void Pool::handle(Slot& slot, const Report& report) {
  switch (report.kind) {
    case Report::Kind::kOpened:
      return;
    case Report::Kind::kStep:
      slot.step = report.step;
      slot.candidate = report.candidate;
      slot.step_began_s = seconds();
      return;
    case Report::Kind::kWant:
      slot.step_began_s = seconds();
      slot.turn = report.turn;
      if (slot.device->is_host && report.turn == Turn::kCheck) {
        // On the host, an untimed launch is mostly the driver compiling, and runs beside others.
        workers_.send(slot.id, "go");
      } else {
        slot.state = State::kWaiting;
      }
      return;
    case Report::Kind::kCopying:
      if (slot.state == State::kHasTurn) slot.state = State::kCopying;
      return;
    case Report::Kind::kRelease:
      slot.state = State::kPreparing;
      return;
    case Report::Kind::kOutcome:
      slot.finished.insert(report.candidate.value());
      slot.candidate.reset();
      slot.step = Step::kSetup;
      orders_.at(slot.attempt->order_id).order.on_outcome(report.measurement.value());
      return;
    case Report::Kind::kTrouble:
      judge(slot, Status::kLaunchError, report.text);
      return;
    case Report::Kind::kDone:
      slot.state = State::kIdle;
      if (++slot.jobs_done == kJobsPerWorker) retire(slot);
      reference_failures_.erase(slot.last_workload);
      end_attempt(slot, {}, report.text);
      return;
    case Report::Kind::kSpoilt:
      excuse(slot);
      return;
    case Report::Kind::kFatal:
      if (!slot.opened && make_do_without(slot)) return;
      retire(slot);
      end_attempt(slot, {std::nullopt, {}, report.text}, "");
      return;
  }
}

void Pool::end_attempt(Slot& slot, const Verdict& verdict, const std::string& warning) {
  const std::size_t order_id = slot.attempt->order_id;
  slot.attempt.reset();
  OpenOrder& open = orders_.at(order_id);
  if (verdict.blamed) open.order.on_outcome(*verdict.blamed);
  for (const auto& candidates : verdict.retries) queue_.push_back({order_id, candidates, true});
  open.attempts += verdict.retries.size();
  if (--open.attempts > 0 && verdict.fatal.empty()) return;
  const auto on_end = std::move(open.order.on_end);
  cancel(order_id);
  on_end(verdict.fatal, warning);
}

std::vector<Configuration> Pool::unfinished(const Slot& slot) {
  std::vector<Configuration> rest;
  for (std::size_t i = 0; i < slot.attempt->candidates.size(); ++i) {
    if (!slot.finished.contains(i)) rest.push_back(slot.attempt->candidates[i]);
  }
  return rest;
}

void Pool::retire(Slot& slot) {
  workers_.kill(slot.id);
  slot.killed = true;
  slot.step_began_s = seconds();
  if (slot.state == State::kWaiting) slot.state = State::kIdle;
}

}  // namespace hone
