#include "tuner/tuning/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace hone {
namespace {

// Much innocent work is running when a run dies, so one death proves nothing.
constexpr int kDeathsToRunAlone = 2;
constexpr int kDeathsToGiveUp = 4;
constexpr const char* kTookTheRunDown =
    "the machine or the run went down again and again during it";

}  // namespace

Dispatcher::Dispatcher(Pool& pool, std::size_t group, std::shared_ptr<const Workload> workload,
                       Journal& journal)
    : pool_(pool),
      group_(group),
      workload_(std::move(workload)),
      journal_(journal),
      began_s_(pool.seconds()) {
  double earlier_s = 0;
  for (const Measurement& earlier : journal.measurements())
    earlier_s = std::max(earlier_s, earlier.at_s);
  began_s_ -= earlier_s;
}

bool Dispatcher::is_suspect(const std::string& work) const {
  return journal_.deaths_during(work) >= kDeathsToRunAlone;
}

bool Dispatcher::is_given_up(const std::string& work) const {
  return journal_.deaths_during(work) >= kDeathsToGiveUp;
}

void Dispatcher::screen(const std::vector<Configuration>& candidates, ScreenRequest request,
                        std::optional<double> compile_patience_s,
                        const std::function<void(const Measurement&)>& on_outcome) {
  WorkOrder order;
  order.job = {workload_, {}, std::move(request)};
  order.compile_patience_s = compile_patience_s;
  order.on_outcome = [this, on_outcome](Measurement measurement) {
    measurement.at_s = seconds();
    cost_s_ += measurement.cost_s;
    effort_.candidates_s += measurement.cost_s;
    running_.erase(work_name(measurement.values));
    journal_.add(measurement);
    on_outcome(measurement);
  };
  std::vector<std::string> works;
  for (const Configuration& candidate : candidates) {
    if (is_given_up(work_name(candidate))) {
      order.on_outcome(
          {.values = candidate, .status = Status::kMachineDown, .detail = kTookTheRunDown});
    } else {
      order.job.candidates.push_back(candidate);
      works.push_back(work_name(candidate));
    }
  }
  order.on_end = [this](const std::string& error, const std::string& /*warning*/) {
    if (error_.empty()) error_ = error;
  };
  if (!works.empty()) submit(std::move(order), works);
}

void Dispatcher::race(const std::vector<Configuration>& entrants, const RaceRequest& request) {
  const NamedValues& sizes = request.sizes;
  const auto record = std::make_shared<RaceRecord>();
  record->entrants = entrants;
  record->race.sizes = sizes;
  record->confirms = request.confirms;
  WorkOrder order;
  order.on_end = [this, record](const std::string& error, const std::string& warning) {
    // The search has shown that the workload can run, so only this size is lost.
    record->warning = error.empty()
                          ? warning
                          : "nothing was checked at " + to_text(record->race.sizes) + ": " + error;
    if (!error.empty()) record->race.measurements.clear();
    std::ranges::sort(record->race.measurements, {}, &Measurement::values);
    journal_.add(*record);
  };
  if (is_given_up(work_name(sizes))) return order.on_end(kTookTheRunDown, "");
  order.job = {workload_, entrants, request};
  order.on_outcome = [this, record](Measurement measurement) {
    cost_s_ += measurement.cost_s;
    if (measurement.ok()) measurement.cost_s = 0;
    record->race.measurements.push_back(std::move(measurement));
  };
  submit(std::move(order), {work_name(sizes)});
}

void Dispatcher::verify(const Configuration& values, const VerifyRequest& request,
                        const std::string& library) {
  const std::string& routine = request.routine;
  const auto record = std::make_shared<Verification>(Verification{values, routine, library, ""});
  if (is_given_up(work_name(values, routine))) {
    record->failure = routine + ": " + kTookTheRunDown;
    return journal_.add(*record);
  }
  WorkOrder order;
  order.job = {workload_, {values}, request};
  order.on_outcome = [record](const Measurement& outcome) {
    const std::string first_line = split(outcome.detail, '\n')[0];
    record->failure = outcome.ok() || outcome.status == Status::kWrongInLibrary
                          ? first_line
                          : record->routine + ": " + first_line;
    if (outcome.status == Status::kCompileTimeout) record->timed_out_s = outcome.cost_s;
    record->call_ms.insert(record->call_ms.end(), outcome.launch_ms.begin(),
                           outcome.launch_ms.end());
  };
  order.on_end = [this, record](const std::string& error, const std::string& /*warning*/) {
    if (error.empty()) return journal_.add(*record);
    journal_.drop(work_name(record->values, record->routine));
    error_ = error;
  };
  submit(std::move(order), {work_name(values, routine)});
}

void Dispatcher::submit(WorkOrder order, const std::vector<std::string>& works) {
  order.group = group_;
  order.alone =
      std::ranges::any_of(works, [&](const std::string& work) { return is_suspect(work); });
  const std::size_t kind = order.job.request.index();
  const auto* race = std::get_if<RaceRequest>(&order.job.request);
  // The winners' second check is short, and counts as a part of the races.
  const std::size_t count = race != nullptr && race->confirms ? 0 : works.size();
  const std::size_t ticket = next_ticket_++;
  const auto on_end = order.on_end;
  order.on_end = [=, this](const std::string& error, const std::string& warning) {
    orders_.erase(ticket);
    effort_.counts.at(kind) += static_cast<double>(count);
    effort_.seconds.at(kind) += seconds() - started_s_.at(ticket);
    started_s_.erase(ticket);
    for (const std::string& work : works) {
      if (running_.erase(work) > 0 && kind == kScreening) journal_.drop(work);
    }
    on_end(error, warning);
  };
  // Work that is only waiting when the run dies must not share the blame.
  order.on_start = [works, ticket, this] {
    started_s_[ticket] = seconds();
    journal_.begin(works);
    for (const std::string& work : works) running_[work] = true;
  };
  for (const std::string& work : works) running_[work] = false;
  orders_[ticket] = pool_.submit(std::move(order));
}

Effort Dispatcher::effort() const {
  Effort so_far = effort_;
  for (const auto& started : started_s_) so_far.running_s += seconds() - started.second;
  return so_far;
}

void Dispatcher::cancel_all() {
  started_s_.clear();
  for (const auto& order : std::exchange(orders_, {})) pool_.cancel(order.second);
  for (const auto& [work, has_begun] : std::exchange(running_, {})) {
    if (has_begun) journal_.drop(work);
  }
}

}  // namespace hone
