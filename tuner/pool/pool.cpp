#include "tuner/pool/pool.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace hone {
namespace {

// Drivers' compilers leak, so no worker lives for ever.
constexpr std::size_t kJobsPerWorker = 400;
constexpr double kDyingSeconds = 5;

}  // namespace

Pool::Pool(Workers& workers, std::vector<DeviceGroup> groups, const PoolOptions& options)
    : workers_(workers), groups_(std::move(groups)), options_(options) {}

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

bool Pool::may_start() const {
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

std::size_t Pool::submit(Order order) {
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
    handle(*line);
    grant_turns();
  }
  for (Slot& slot : slots_) enforce_time_limit(slot);
  slots_.remove_if(
      [&](const Slot& slot) { return slot.killed && seconds_in_step(slot) > kDyingSeconds; });
  grant_turns();
  start_queued();
}

void Pool::start_queued() {
  while (!queue_.empty() && may_start()) {
    const Order& order = orders_.at(queue_.front().order_id).order;
    if (order.alone && busy_count() > 0) return;
    start(slot_for(order, queue_.front().needs_new_worker), queue_.front());
    queue_.pop_front();
  }
}

Pool::Slot& Pool::slot_for(const Order& order, bool needs_new_worker) {
  Slot* suitable = nullptr;
  Slot* spare = nullptr;
  std::size_t alive = 0;
  for (Slot& slot : slots_) {
    if (slot.killed) continue;
    ++alive;
    if (slot.attempt) continue;
    spare = &slot;
    // One that had this workload last still has its buffers.
    if (slot.group == order.group &&
        (suitable == nullptr || slot.last_workload == order.job.workload.get())) {
      suitable = &slot;
    }
  }
  if (suitable != nullptr && !needs_new_worker) return *suitable;
  if (alive >= options_.workers && spare != nullptr) retire(*spare);
  return spawn(order.group);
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
  Order& order = orders_.at(attempt.order_id).order;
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

void Pool::grant_turns() {
  while (true) {
    Slot* longest_waiting = nullptr;
    for (Slot& slot : slots_) {
      if (slot.state != State::kWaiting || slot.killed) continue;
      const bool blocked = std::ranges::any_of(slots_, [&](const Slot& other) {
        // The host's cores are the device, so compiling would disturb its timing.
        if (slot.device->is_host && other.state == State::kPreparing) return true;
        return other.state == State::kHasTurn &&
               (other.device == slot.device || (slot.device->is_host && other.device->is_host));
      });
      if (!blocked &&
          (longest_waiting == nullptr || slot.step_began_s < longest_waiting->step_began_s)) {
        longest_waiting = &slot;
      }
    }
    if (longest_waiting == nullptr) return;
    longest_waiting->state = State::kHasTurn;
    longest_waiting->step_began_s = seconds();
    workers_.send(longest_waiting->id, "go");
  }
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
  if (!slot->attempt) return;
  std::optional<Report> report;
  try {
    report = report_from(JsonValue::parse(*line.text, "a worker"));
  } catch (const Error&) {
    // A kernel that runs on the host can overwrite anything in its process.
  }
  if (report && report->candidate.value_or(0) < slot->attempt->candidates.size()) {
    handle(*slot, *report);
  } else {
    judge(*slot, Status::kCrash, "the worker's memory was corrupted");
  }
}

void Pool::handle(Slot& slot, const Report& report) {
  Verdict verdict;
  switch (report.kind) {
    case Report::Kind::kStep:
      slot.step = report.step;
      slot.candidate = report.candidate;
      slot.step_began_s = seconds();
      return;
    case Report::Kind::kWant:
      slot.step_began_s = seconds();
      if (slot.device->is_host && report.turn == Turn::kCheck) {
        // On the host, an untimed launch is mostly the driver compiling, and runs beside others.
        workers_.send(slot.id, "go");
      } else {
        slot.state = State::kWaiting;
      }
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
      end_attempt(slot, verdict, report.text);
      return;
    case Report::Kind::kSpoilt:
      if (auto rest = unfinished(slot); !rest.empty()) verdict.retries.push_back(std::move(rest));
      break;
    case Report::Kind::kFatal:
      verdict.fatal = report.text;
      break;
  }
  retire(slot);
  end_attempt(slot, verdict, "");
}

void Pool::enforce_time_limit(Slot& slot) {
  if (!slot.attempt || slot.state == State::kWaiting) return;
  const double taken_s = seconds_in_step(slot);
  const std::optional<double> patience =
      orders_.at(slot.attempt->order_id).order.compile_patience_s;
  // The reference is slow by design, and its first launch may compile too.
  const double setup_limit = options_.compile_timeout_s + 3 * options_.run_timeout_s;
  const auto stop = [&](Status status, std::string_view what, double limit, std::string_view flag) {
    judge(slot, status, fmt::format("{} did not finish within {:g} s ({})", what, limit, flag));
  };
  if (slot.step == Step::kSetup && taken_s > setup_limit) {
    stop(Status::kRunTimeout, "the driver", setup_limit,
         "--compile-timeout plus 3 times --run-timeout");
  } else if (slot.step == Step::kRun && taken_s > options_.run_timeout_s) {
    stop(Status::kRunTimeout, "a launch", options_.run_timeout_s, "--run-timeout");
  } else if (slot.step == Step::kCompile && taken_s > options_.compile_timeout_s) {
    stop(Status::kCompileTimeout, "compiling", options_.compile_timeout_s, "--compile-timeout");
  } else if (slot.step == Step::kCompile && patience && taken_s > *patience) {
    judge(slot, Status::kAbandoned, "it took far longer to compile than the others");
  }
}

void Pool::judge(Slot& slot, Status status, const std::string& detail) {
  OpenOrder& open = orders_.at(slot.attempt->order_id);
  Mishap mishap{status, detail, slot.step, std::nullopt, seconds_in_step(slot)};
  if (slot.candidate) mishap.suspect = slot.attempt->candidates[*slot.candidate];
  retire(slot);
  end_attempt(slot, open.blame.judge(unfinished(slot), mishap), "");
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
