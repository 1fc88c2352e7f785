#include "tuner/tuning/phases/screening.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

constexpr std::size_t kMostRandomEvaluations = 1000;
constexpr std::size_t kMostStartingPoints = 24;
// One candidate in this many is hazardous, up to a limit.
constexpr std::size_t kHazardousShare = 10;
constexpr std::size_t kMostHazardous = 32;
// A space that can be finished this quickly is, since a sweep leaves no doubt.
constexpr double kQuickSweepSeconds = 1.5;
// In a smaller space, the finalists are enough to show what does well at other sizes.
constexpr double kLeastSpaceToTimeFurther = 500;
constexpr double kMostLagToTimeFurther = 2;

}  // namespace

Screening::Screening(TaskContext& context) : context_(context), scaling_(context) {
  const TuneOptions& options = context.plan.options;
  const bool is_bounded = options.search != SearchMode::kRandom || options.budget_s;
  limit_ = options.evaluations.value_or(is_bounded ? SIZE_MAX : kMostRandomEvaluations);
  make_searches();
  choose_further_sizes();
  for (const Measurement& earlier : context.journal.measurements()) {
    tried_.insert(earlier.values);
    if (context.plan.hazard_of(earlier.values) != nullptr) ++hazardous_tried_;
    observe(earlier);
  }
  queue_starting_points();
  if (stops_by_itself() && context.journal.has_ended(search_name()) && has_candidate())
    converged_s_ = context_.dispatcher.seconds();
}

bool Screening::stops_by_itself() const {
  return context_.plan.options.search == SearchMode::kAuto && !context_.plan.options.evaluations;
}

std::string Screening::search_name() const {
  return fmt::format("seed {}{}", context_.plan.options.seed,
                     context_.plan.options.waives_hazards ? ", GEMM only" : "");
}

void Screening::make_searches() {
  const Workload& workload = context_.workload;
  const SearchMode mode = context_.plan.options.search;
  const auto seed = static_cast<std::uint64_t>(context_.plan.options.seed);
  const std::vector<Rule> rules = device_rules(workload, context_.plan.sizes, context_.plan.device);
  const auto space_where = [&](bool hazardous) {
    std::vector<Rule> narrowed = rules;
    narrowed.push_back(hazard_rule(workload, context_.plan.options.waives_hazards, hazardous));
    return family_space(workload.family, std::move(narrowed));
  };
  if (mode == SearchMode::kListed) {
    std::vector<Configuration> candidates =
        context_.plan.options.list(workload.family, workload.problem(context_.plan.sizes), rules);
    space_size_ = static_cast<double>(candidates.size());
    search_ = make_list_search(std::move(candidates));
    return;
  }
  const Space space = is_sweep(mode) ? family_space(workload.family, rules) : space_where(false);
  space_size_ = space.estimated_size();
  search_ = make_search(mode, space, seed);
  if (!is_sweep(mode) && !workload.set().hazards.empty()) {
    const Space hazardous = space_where(true);
    hazardous_search_ =
        hazardous.why_empty() ? make_list_search({}) : make_search(mode, hazardous, seed);
  }
}

void Screening::choose_further_sizes() {
  const Workload& workload = context_.workload;
  if (context_.plan.options.search != SearchMode::kAuto || space_size_ < kLeastSpaceToTimeFurther ||
      context_.plan.sizes_given || workload.family.race_sizes.empty() ||
      workload.set().calls_library)
    return;
  const NamedValues& sizes = workload.family.race_sizes[0];
  if (sizes == context_.plan.sizes || !has_room_at(context_, sizes, context_.workers)) return;
  further_sizes_ = sizes;
  further_rules_ = device_rules(workload, sizes, context_.plan.device);
}

ScreenRequest Screening::request_for(const std::vector<Configuration>& candidates) const {
  ScreenRequest request{context_.plan.sizes, best_ms_, {}, 0};
  if (!further_sizes_ || !all_meet(candidates, further_rules_)) return request;
  const double longest_ms = context_.plan.device.settings().longest_further_run_ms;
  const double affordable_ms = longest_ms / work_ratio(context_, *further_sizes_);
  if (best_ms_ > affordable_ms) return request;
  request.further_sizes = *further_sizes_;
  request.further_below_ms =
      has_candidate() ? std::min(affordable_ms, kMostLagToTimeFurther * best_ms_) : affordable_ms;
  return request;
}

void Screening::queue_starting_points() {
  const auto& baseline = context_.plan.baseline;
  if (baseline && (limit_ > 1 || context_.plan.hazard_of(baseline->values) == nullptr))
    first_.push_back(baseline->values);
  const std::size_t most =
      std::min({kMostStartingPoints, limit_ / 2, static_cast<std::size_t>(space_size_ / 8) + 2});
  std::size_t hazardous = 0;
  for (const Configuration& row : context_.plan.starting_points) {
    if (first_.size() >= most) break;
    if (context_.plan.hazard_of(row) != nullptr && ++hazardous * kHazardousShare > most) continue;
    if (std::ranges::find(first_, row) == first_.end()) first_.push_back(row);
  }
}

Search& Screening::search_for(const Configuration& values) {
  return hazardous_search_ && context_.plan.hazard_of(values) != nullptr ? *hazardous_search_
                                                                         : *search_;
}

std::optional<Configuration> Screening::next_candidate() {
  // The current row is measured whatever the limit, since it may have changed since the journal
  // began.
  const bool baseline_is_next =
      !first_.empty() && context_.plan.baseline && first_.front() == context_.plan.baseline->values;
  while (!first_.empty() &&
         (tried_.size() < limit_ ||
          (baseline_is_next && first_.front() == context_.plan.baseline->values))) {
    Configuration row = std::move(first_.front());
    first_.pop_front();
    if (tried_.contains(row)) continue;
    search_for(row).reserve(row);
    return row;
  }
  if (tried_.size() >= limit_ || converged_s_) return std::nullopt;
  if (hazardous_search_ &&
      hazardous_tried_ < std::min(kMostHazardous, tried_.size() / kHazardousShare)) {
    if (auto candidate = hazardous_search_->propose()) return candidate;
  }
  return search_->propose();
}

bool Screening::dispatch() {
  if (exhausted_ || (hurried_ && has_candidate())) return false;
  // Sharing a program must not leave workers without work.
  const double left =
      std::min(space_size_, static_cast<double>(limit_)) - static_cast<double>(tried_.size());
  const double share = std::ceil(left / static_cast<double>(context_.workers));
  const auto batch_size = static_cast<std::size_t>(
      std::clamp(share, 1.0, static_cast<double>(context_.workload.family.variants_per_program)));

  std::optional<double> patience_s;
  if (stops_by_itself() && has_candidate() && recent_costs_s_.size() >= 8) {
    patience_s = std::max(10.0, 10 * typical_cost_s() * static_cast<double>(batch_size));
  }
  const auto send = [&](const std::vector<Configuration>& candidates) {
    context_.dispatcher.screen(candidates, request_for(candidates), patience_s,
                               [this](const Measurement& outcome) {
                                 observe(outcome);
                                 watch_for_hopelessness(outcome);
                                 if (!converged_s_ && has_converged())
                                   converged_s_ = context_.dispatcher.seconds();
                               });
  };

  std::vector<Configuration> batch;
  for (std::size_t taken = 0; taken < batch_size && !exhausted_; ++taken) {
    std::optional<Configuration> candidate = next_candidate();
    exhausted_ = !candidate;
    if (!candidate || !tried_.insert(*candidate).second) continue;
    if (context_.plan.hazard_of(*candidate) != nullptr) ++hazardous_tried_;
    if (context_.dispatcher.is_suspect(work_name(*candidate))) {
      send({*candidate});
    } else {
      batch.push_back(std::move(*candidate));
    }
  }
  send(batch);
  return !exhausted_ || !batch.empty();
}

void Screening::observe(const Measurement& measurement) {
  constexpr std::size_t kCostsKept = 64;
  scaling_.learn(measurement);
  Observation observation{std::nullopt, std::max(measurement.cost_s, 0.001)};
  if (measurement.ok()) {
    observation.time_ms = scaling_.score_ms(measurement);
    observation.error =
        relative_error(measurement) * context_.plan.device.settings().noise_between_candidates;
  }
  search_for(measurement.values).observe(measurement.values, observation);
  recent_costs_s_.push_back(measurement.cost_s);
  if (recent_costs_s_.size() > kCostsKept) recent_costs_s_.pop_front();
  if (measurement.ok() && context_.plan.hazard_of(measurement.values) == nullptr &&
      (!has_candidate() || measurement.time_ms < best_ms_)) {
    best_ms_ = measurement.time_ms;
  }
}

void Screening::watch_for_hopelessness(const Measurement& measurement) {
  if (measurement.ok() || has_candidate()) return;
  // A sweep's neighbours fail together, and wrong answers and limits are the candidate's own.
  const bool in_order = is_sweep(context_.plan.options.search);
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

bool Screening::has_converged() const {
  if (!stops_by_itself() || !has_candidate() || !search_->converged()) return false;
  const double left = space_size_ - static_cast<double>(tried_.size() - hazardous_tried_);
  return left * typical_cost_s() / static_cast<double>(context_.workers) > kQuickSweepSeconds;
}

void Screening::update() {
  const auto& baseline = context_.plan.baseline;
  const bool awaits_baseline =
      baseline && context_.dispatcher.is_running(work_name(baseline->values));
  // What is still compiling by then is unlikely to win, and holds up everything after it.
  const bool waited_enough =
      converged_s_ && !awaits_baseline &&
      context_.dispatcher.seconds() - *converged_s_ > 0.5 + 2 * typical_cost_s();
  if ((hurried_ && has_candidate()) || (waited_enough && exhausted_)) {
    context_.dispatcher.cancel_all();
  } else if (!exhausted_ || context_.dispatcher.running_orders() > 0) {
    return;
  }
  if (converged_s_) context_.journal.end_search(search_name());
  done_ = true;
}

std::size_t Screening::expected_evaluations() const {
  double expected = std::min(space_size_, static_cast<double>(limit_));
  if (stops_by_itself())
    expected =
        std::min(expected, 60 + std::min(std::pow(std::log2(space_size_ + 1), 4) / 300, 1000.0));
  return std::max(static_cast<std::size_t>(expected), tried_.size());
}

}  // namespace hone
