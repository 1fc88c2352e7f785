#include "tuner/tuning/screening/screening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

constexpr std::size_t kMostRandomEvaluations = 1000;
constexpr std::size_t kCostsKept = 64;
// A space that can be finished this quickly is swept, since a sweep leaves no doubt.
constexpr double kQuickSweepSeconds = 1.5;

std::size_t evaluation_limit(const TuneOptions& options) {
  const bool is_bounded = options.search != SearchMode::kRandom || options.budget_s;
  return options.evaluations.value_or(is_bounded ? SIZE_MAX : kMostRandomEvaluations);
}

bool stops_by_itself(const TuneOptions& options) {
  return options.search == SearchMode::kAuto && !options.evaluations;
}

}  // namespace

Screening::Screening(TaskContext& context)
    : context_(context),
      limit_(evaluation_limit(context.plan.options)),
      explorer_(context, limit_),
      sent_(context.journal.measurements().size()) {
  for (const Measurement& earlier :
       std::span(context.journal.measurements()).last(std::min(sent_, kCostsKept))) {
    recent_costs_s_.push_back(earlier.cost_s);
  }
  if (stops_by_itself(plan_.options) && context.journal.has_ended(search_name()) && has_candidate())
    converged_s_ = context_.dispatcher.seconds();
}

std::string Screening::search_name() const {
  return fmt::format("seed {}{}", plan_.options.seed,
                     plan_.options.waives_hazards ? ", GEMM only" : "");
}

bool Screening::dispatch() {
  if (exhausted_ || (hurried_ && has_candidate())) return false;
  // Sharing a program must not leave workers without work.
  const double left =
      std::min(explorer_.untried(), static_cast<double>(limit_) - static_cast<double>(sent_));
  const double share = std::ceil(left / static_cast<double>(context_.workers));
  const auto batch_size = static_cast<std::size_t>(
      std::clamp(share, 1.0, static_cast<double>(context_.workload.family.variants_per_program)));

  std::vector<Configuration> batch = explorer_.next_batch(batch_size, !converged_s_);
  exhausted_ = batch.empty();
  sent_ += batch.size();
  std::vector<Configuration> trusted;
  for (Configuration& candidate : batch) {
    if (context_.dispatcher.is_suspect(work_name(candidate))) {
      send({candidate});
    } else {
      trusted.push_back(std::move(candidate));
    }
  }
  if (!trusted.empty()) send(trusted);
  return !exhausted_;
}

void Screening::send(const std::vector<Configuration>& candidates) {
  std::optional<double> patience_s;
  if (stops_by_itself(plan_.options) && has_candidate() && recent_costs_s_.size() >= 8 &&
      context_.retries.empty() && plan_.options.can_kill_workers) {
    patience_s = std::max(10.0, 10 * typical_cost_s() * static_cast<double>(candidates.size()));
  }
  context_.dispatcher.screen(candidates, explorer_.request_for(candidates), patience_s,
                             [this](const Measurement& outcome) { observe(outcome); });
}

void Screening::observe(const Measurement& measurement) {
  explorer_.observe(measurement);
  recent_costs_s_.push_back(measurement.cost_s);
  if (recent_costs_s_.size() > kCostsKept) recent_costs_s_.pop_front();
  watch_for_hopelessness(measurement);
  if (!converged_s_ && has_converged()) converged_s_ = context_.dispatcher.seconds();
}

void Screening::watch_for_hopelessness(const Measurement& measurement) {
  if (measurement.ok() || has_candidate()) return;
  // A sweep's neighbours fail together, and wrong answers and limits are the candidate's own.
  const bool in_order = is_sweep(plan_.options.search);
  const bool own_fault = measurement.status == Status::kWrongResult ||
                         measurement.status == Status::kOutOfBounds ||
                         measurement.status == Status::kDeviceLimit;
  const std::size_t patience = std::size_t{own_fault ? 200U : 12U} * (in_order ? 8 : 1);
  if (++failures_[measurement.status] == patience) {
    error_ =
        fmt::format("stopped early, as {} candidates failed with {} and none worked; the last: {}",
                    patience, name_of(measurement.status), measurement.detail);
  }
}

double Screening::typical_cost_s() const {
  return recent_costs_s_.empty() ? 0 : median({recent_costs_s_.begin(), recent_costs_s_.end()});
}

bool Screening::is_quick_to_sweep() const {
  return explorer_.untried() * typical_cost_s() / static_cast<double>(context_.workers) <=
             kQuickSweepSeconds &&
         !explorer_.has_good_start();
}

bool Screening::has_converged() const {
  return stops_by_itself(plan_.options) && has_candidate() && explorer_.evaluations_left() <= 0 &&
         !is_quick_to_sweep();
}

bool Screening::awaits_a_known_row() const {
  const auto is_running = [&](const Configuration& values) {
    return context_.dispatcher.is_running(work_name(values));
  };
  const auto has_it_running = [&](const KnownStart& known) {
    return known.baseline && is_running(known.baseline->values);
  };
  return has_it_running(plan_.known) ||
         std::ranges::any_of(plan_.problems, has_it_running, &PlannedProblem::known) ||
         std::ranges::any_of(context_.retries, is_running);
}

void Screening::update() {
  // Giving up a job costs its worker, and a new one takes about this long to open a GPU.
  constexpr double kHurriedPatienceSeconds = 1;
  const double now_s = context_.dispatcher.seconds();
  if (hurried_ && has_candidate() && !hurried_s_) hurried_s_ = now_s;
  // What is still compiling by then is unlikely to win, and holds up everything after it.
  const bool waited_enough = converged_s_ && exhausted_ && !awaits_a_known_row() &&
                             now_s - *converged_s_ > 0.5 + 2 * typical_cost_s();
  if (plan_.options.can_kill_workers &&
      (waited_enough || now_s > hurried_s_.value_or(now_s) + kHurriedPatienceSeconds)) {
    context_.dispatcher.cancel_all();
  } else if (!(exhausted_ || hurried_s_) || context_.dispatcher.running_orders() > 0) {
    return;
  }
  if (converged_s_) context_.journal.end_search(search_name());
  done_ = true;
}

bool Screening::has_finished_search() const {
  const std::size_t measured = context_.journal.measurements().size();
  return done_ && (converged_s_ || static_cast<double>(measured) >= explorer_.space_size() ||
                   (exhausted_ && measured < limit_));
}

double Screening::usual_evaluations(const TaskPlan& plan) {
  const double most =
      std::min(plan.space_size, static_cast<double>(evaluation_limit(plan.options)));
  return stops_by_itself(plan.options) ? std::min(most, Explorer::usual_length(plan)) : most;
}

double Screening::evaluations_left() const {
  if (recent_costs_s_.empty()) return usual_evaluations(plan_);
  if (done_ || converged_s_ || (hurried_ && has_candidate())) return 0;
  double left = std::min(explorer_.space_size(), static_cast<double>(limit_)) -
                static_cast<double>(context_.journal.measurements().size());
  if (stops_by_itself(plan_.options) && !is_quick_to_sweep())
    left = std::min(left, explorer_.evaluations_left());
  return std::max(left, 0.0);
}

}  // namespace hone
