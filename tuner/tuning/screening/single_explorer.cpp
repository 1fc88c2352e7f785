#include <algorithm>
#include <deque>
#include <set>

#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/search/progress.hpp"
#include "tuner/tuning/screening/explorer.hpp"
#include "tuner/tuning/screening/size_scaling.hpp"

namespace hone {
namespace {

constexpr std::size_t kMostStartingPoints = 24;
// One candidate in this many is hazardous, up to a limit.
constexpr std::size_t kHazardousShare = 10;
constexpr std::size_t kMostHazardous = 12;
// In a smaller space, the finalists are enough to show what does well at other sizes.
constexpr double kLeastSpaceToTimeFurther = 500;
constexpr double kMostLagToTimeFurther = 2;

// Looks for the one row that serves all of a family's sizes.
class SingleExplorer : public Explorer {
 public:
  SingleExplorer(TaskContext& context, std::size_t limit)
      : context_(context),
        plan_(context.plan),
        limit_(limit),
        safe_(make_search_at(context, plan_.sizes)),
        scaling_(context) {
    if (!is_sweep(plan_.options.search) && !context.workload.set().hazards.empty()) {
      hazardous_ = make_search_at(context, plan_.sizes, true).search;
    }
    choose_further_sizes();
    queue_starting_points();
    for (const Measurement& earlier : context.journal.measurements()) {
      note_as_tried(earlier.values);
      SingleExplorer::observe(earlier);
    }
  }

  std::vector<Configuration> next_batch(std::size_t most, bool searches) override {
    std::vector<Configuration> batch;
    while (batch.size() < most) {
      const std::optional<Configuration> candidate = next_candidate(searches);
      if (!candidate) break;
      if (note_as_tried(*candidate)) batch.push_back(*candidate);
    }
    return batch;
  }

  Request request_for(const std::vector<Configuration>& candidates) const override {
    Request request{{plan_.sizes, best_ms_, {}, true}, [](Measurement& measurement) {
                      for (const double time_ms : std::exchange(measurement.problem_ms, {}))
                        measurement.further_ms = time_ms;
                    }};
    if (!further_sizes_ || !all_meet(candidates, further_rules_)) return request;
    const double affordable_ms =
        plan_.device.settings().longest_further_run_ms / work_ratio(context_, *further_sizes_);
    if (best_ms_ > affordable_ms) return request;
    const double below_ms =
        has_candidate() ? std::min(affordable_ms, kMostLagToTimeFurther * best_ms_) : affordable_ms;
    request.screen.further.push_back({*further_sizes_, 0, 0, below_ms});
    return request;
  }

  void observe(const Measurement& measurement) override {
    scaling_.learn(measurement);
    search_for(measurement.values)
        .observe(measurement.values,
                 observation_of(context_, measurement, scaling_.score_ms(measurement)));
    if (!measurement.ok() || plan_.hazard_of(measurement.values) != nullptr) return;
    if (best_ms_ == 0 || measurement.time_ms < best_ms_) best_ms_ = measurement.time_ms;
    if (starts_.contains(measurement.values) &&
        (best_start_.values.empty() ||
         scaling_.score_ms(measurement) < scaling_.score_ms(best_start_)))
      best_start_ = measurement;
  }

  bool has_candidate() const override { return best_ms_ > 0; }
  double evaluations_left() const override {
    constexpr double kForGainsToCome = 1.1;
    const double left = kForGainsToCome * static_cast<double>(safe_.search->evaluations_left());
    const auto done = static_cast<double>(context_.journal.measurements().size());
    if (inherited_rows_hold())
      return std::min(left, usual_search_length(plan_, space_size(), true) - done);
    // Another device's row is less sure to suit, so more must have failed to beat it.
    if (best_start_.values.empty() || !holds(best_start_.values)) return left;
    const std::size_t enough = starts_.size() + least_evaluations_for(space_size()) / 2;
    return std::min(left, static_cast<double>(enough) - done);
  }
  double expected_gain() const override { return safe_.search->expected_gain(); }
  double space_size() const override { return safe_.space_size; }
  double untried() const override {
    return space_size() - static_cast<double>(tried_.size() - (hazardous_ ? hazardous_tried_ : 0));
  }

  bool inherited_rows_hold() const override {
    return plan_.known.is_inherited && holds(plan_.known.baseline->values);
  }

 private:
  // Whether a known row has worked and nothing has clearly beaten it. Once something has, the
  // search goes its whole length.
  bool holds(const Configuration& row) const {
    constexpr double kGainWorthHaving = 1.02;
    const Measurement* known = context_.journal.find(row);
    if (plan_.sizes_given || known == nullptr || !known->ok()) return false;
    const double beaten_below_ms =
        scaling_.score_ms(*known) / (kGainWorthHaving + 2 * relative_error(*known));
    return std::ranges::none_of(context_.journal.measurements(), [&](const Measurement& tried) {
      return tried.ok() && scaling_.score_ms(tried) < beaten_below_ms &&
             plan_.hazard_of(tried.values) == nullptr;
    });
  }

  void choose_further_sizes() {
    const Workload& workload = context_.workload;
    if (plan_.options.search != SearchMode::kAuto || safe_.space_size < kLeastSpaceToTimeFurther ||
        plan_.sizes_given || workload.family.race_sizes.empty() || workload.set().calls_library)
      return;
    const NamedValues& sizes = workload.family.race_sizes[0];
    if (sizes == plan_.sizes ||
        !fits_in(context_, sizes, spare_bytes_each(context_, context_.workers)))
      return;
    further_sizes_ = sizes;
    further_rules_ = device_rules(workload, sizes, plan_.device);
  }

  void queue_starting_points() {
    // The current row is measured whatever the limit, as it may have changed since the journal
    // began.
    const auto& baseline = plan_.known.baseline;
    if (baseline && (limit_ > 1 || plan_.hazard_of(baseline->values) == nullptr))
      first_.push_back(baseline->values);
    past_limit_ = first_.size();
    const std::size_t most = std::min(
        {kMostStartingPoints, limit_ / 2, static_cast<std::size_t>(safe_.space_size / 8) + 2});
    std::size_t hazardous = 0;
    for (const Configuration& row : plan_.known.starting_points) {
      if (first_.size() >= most) break;
      if (plan_.hazard_of(row) != nullptr && ++hazardous * kHazardousShare > most) continue;
      if (std::ranges::count(first_, row) == 0) first_.push_back(row);
    }
    starts_.insert(first_.begin(), first_.end());
    first_.insert(first_.begin(), context_.retries.begin(), context_.retries.end());
    past_limit_ += context_.retries.size();
  }

  std::optional<Configuration> next_candidate(bool searches) {
    while (!first_.empty() && (tried_.size() < limit_ || past_limit_ > 0)) {
      Configuration row = std::move(first_.front());
      first_.pop_front();
      if (past_limit_ > 0) --past_limit_;
      if (tried_.contains(row)) continue;
      search_for(row).reserve(row);
      return row;
    }
    if (tried_.size() >= limit_ || !searches) return std::nullopt;
    if (hazardous_ &&
        hazardous_tried_ < std::min(kMostHazardous, tried_.size() / kHazardousShare)) {
      if (auto candidate = hazardous_->propose()) return candidate;
    }
    return safe_.search->propose();
  }

  // False if it was already.
  bool note_as_tried(const Configuration& values) {
    if (!tried_.insert(values).second) return false;
    if (plan_.hazard_of(values) != nullptr) ++hazardous_tried_;
    return true;
  }

  Search& search_for(const Configuration& values) const {
    return hazardous_ && plan_.hazard_of(values) != nullptr ? *hazardous_ : *safe_.search;
  }

  TaskContext& context_;
  const TaskPlan& plan_;
  std::size_t limit_;
  SizedSearch safe_;
  std::unique_ptr<Search> hazardous_;  // only to tell what safety costs
  SizeScaling scaling_;
  std::optional<NamedValues> further_sizes_;
  std::vector<Rule> further_rules_;

  std::set<Configuration> starts_;  // the known rows that are tried
  Measurement best_start_;
  std::deque<Configuration> first_;  // before the search's own
  std::size_t past_limit_ = 0;       // so many at its front are tried whatever the limit
  std::set<Configuration> tried_;
  std::size_t hazardous_tried_ = 0;
  double best_ms_ = 0;
};

}  // namespace

std::unique_ptr<Explorer> make_single_explorer(TaskContext& context, std::size_t limit) {
  return std::make_unique<SingleExplorer>(context, limit);
}

}  // namespace hone
