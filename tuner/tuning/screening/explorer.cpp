#include "tuner/tuning/screening/explorer.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"

namespace hone {
namespace {

// A search refits its model when its turn comes, so a turn is several proposals.
constexpr std::size_t kProposalsPerTurn = 5;

// The searches learn from each other's candidates, so their length grows slowly with their number.
double least_length(const TaskPlan& plan) {
  const auto rows = static_cast<double>(plan.row_count);
  return (static_cast<double>(least_evaluations_for(plan.space_size)) + rows - 1) *
         (1 + std::sqrt(rows)) / 2;
}

double length_beside_inherited_rows(const TaskPlan& plan) {
  return std::max(16.0, std::floor(least_length(plan) / 5));
}

}  // namespace

Explorer::Explorer(TaskContext& context, std::size_t limit)
    : context_(context),
      plan_(context.plan),
      limit_(limit),
      estimates_(plan_),
      progress_(static_cast<std::size_t>(least_length(plan_)) /
                (context.forerunners.empty() ? 1 : 2)),
      required_(context.retries.begin(), context.retries.end()) {
  for (std::size_t row = 0; row < plan_.row_count; ++row) add_row_search(plan_.problems[row]);
  if (plan_.known.baseline) required_.push_back(plan_.known.baseline->values);
  // A single evaluation must go to something that may win.
  if (limit == 1)
    std::erase_if(required_, [&](const Configuration& row) { return !plan_.is_safe(row); });
  known_.insert(required_.begin(), required_.end());
  choose_timed_problems();
  choose_unsafe();
  for (const Measurement& earlier : context.journal.measurements()) {
    tried_.insert(earlier.values);
    observe(earlier);
  }
}

void Explorer::add_row_search(const PlannedProblem& problem) {
  const Workload& workload = context_.workload;
  const TuneOptions& options = plan_.options;
  RowSearch& row = rows_.emplace_back();
  std::vector<Rule> rules = problem.rules;
  if (options.search == SearchMode::kListed) {
    std::vector<Configuration> listed =
        options.list(workload.family, workload.problem(problem.sizes), rules);
    row.space_size = static_cast<double>(listed.size());
    row.search = make_list_search(std::move(listed));
  } else {
    if (!is_sweep(options.search))
      rules.push_back(hazard_rule(workload, options.waives_hazards, false));
    const Space space = family_space(workload.family, std::move(rules));
    row.space_size = space.estimated_size();
    row.search = make_search(options.search, space, static_cast<std::uint64_t>(options.seed));
  }
  space_size_ = std::max(space_size_, row.space_size);

  if (problem.known.baseline) required_.push_back(problem.known.baseline->values);
  const std::size_t most =
      std::min({std::max<std::size_t>(3, options.starting_points / plan_.row_count), limit_ / 2,
                static_cast<std::size_t>(row.space_size / 8) + 2});
  for (const Configuration& start : problem.known.starting_points) {
    if (row.first.size() < most && plan_.is_safe(start)) row.first.push_back(start);
  }
  known_.insert(row.first.begin(), row.first.end());
  // They come row by row, equally many for each.
  const std::vector<Configuration>& forerunners = context_.forerunners;
  for (std::size_t i = forerunners.size(); i-- > 0;) {
    if (i * plan_.row_count / forerunners.size() == rows_.size() - 1 &&
        problem.allows(forerunners[i]))
      row.first.push_front(forerunners[i]);
  }
}

// The smallest problems whose buffers all workers can keep in half of the memory. Of those that
// share a row, the first stands for the others, and in a small space the races are enough.
void Explorer::choose_timed_problems() {
  constexpr double kLeastSpaceToTimeShared = 500;
  const bool times_shared = plan_.options.search == SearchMode::kAuto &&
                            space_size_ >= kLeastSpaceToTimeShared &&
                            !context_.workload.set().calls_library;
  std::int64_t spare_bytes = plan_.memory_bytes() / 2 /
                             static_cast<std::int64_t>(std::max<std::size_t>(2, context_.workers));
  for (std::size_t i = 0; i < plan_.problems.size(); ++i) {
    is_kept_.push_back(i < plan_.row_count + (times_shared ? 1 : 0) &&
                       plan_.fits_in(i, spare_bytes));
    if (is_kept_.back()) spare_bytes -= worker_bytes(context_.workload, plan_.problems[i].sizes);
  }
}

// Other devices' rows, then random ones. A sweep meets them anyway.
void Explorer::choose_unsafe() {
  constexpr std::size_t kMostUnsafe = 12;
  const PlannedProblem& problem = plan_.problems[0];
  if (is_sweep(plan_.options.search) || context_.workload.set().hazards.empty()) return;
  for (const Configuration& start : problem.known.starting_points) {
    if (unsafe_.size() < kMostUnsafe / 2 && !plan_.is_safe(start)) unsafe_.push_back(start);
  }
  std::vector<Rule> rules = problem.rules;
  rules.push_back(hazard_rule(context_.workload, plan_.options.waives_hazards, true));
  const Space space = family_space(context_.workload.family, std::move(rules));
  Random random(static_cast<std::uint64_t>(plan_.options.seed));
  while (unsafe_.size() < kMostUnsafe && !space.why_empty())
    unsafe_.push_back(space.sample(random).value());
}

std::vector<Configuration> Explorer::next_batch(std::size_t most, bool searches) {
  if (auto row = next_required()) return {std::move(*row)};
  std::vector<Configuration> batch;
  while (searches && batch.empty() && tried_.size() < limit_ && choose_row()) {
    RowSearch& row = rows_[row_];
    if (row.proposals > kProposalsPerTurn) batch = variants_of_best();
    while (batch.size() < most && tried_.size() < limit_ && !row.is_exhausted) {
      std::optional<Configuration> candidate = propose();
      row.is_exhausted = !candidate;
      if (candidate && take(*candidate)) batch.push_back(std::move(*candidate));
    }
    row.proposals += std::min(batch.size(), most);
    left_in_turn_ -= std::min({left_in_turn_, batch.size(), most});
  }
  return batch;
}

// Each goes to a problem whose current row it is, else to the first that it can run.
std::optional<Configuration> Explorer::next_required() {
  const auto own = std::span(plan_.problems).first(plan_.row_count);
  for (; !required_.empty(); required_.pop_front()) {
    const Configuration& values = required_.front();
    const auto home = std::ranges::max_element(own, {}, [&](const PlannedProblem& problem) {
      return std::pair(problem.allows(values),
                       problem.known.baseline && problem.known.baseline->values == values);
    });
    if (tried_.contains(values) || !home->allows(values)) continue;
    row_ = static_cast<std::size_t>(home - own.begin());
    if (take(values)) return values;
  }
  return std::nullopt;
}

// The turn goes to whoever has had the least for its weight. False if nobody has more to try.
bool Explorer::choose_row() {
  if (left_in_turn_ > 0 && !rows_[row_].is_exhausted) return true;
  const auto rank = [&](std::size_t i) {
    return std::pair(rows_[i].is_exhausted,
                     static_cast<double>(rows_[i].proposals) / std::sqrt(plan_.problems[i].calls));
  };
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rank(i) < rank(row_)) row_ = i;
  }
  RowSearch& row = rows_[row_];
  // At first every problem must be reached soon.
  left_in_turn_ = row.proposals == 0 ? 1 : kProposalsPerTurn;
  // The best for a similar problem may need another program here, or have been judged too early.
  for (const std::size_t other : estimates_.by_likeness(row_)) {
    const Configuration& best = estimates_.best(other);
    if (row.proposals == 0 || best.empty() || row.seen.contains(best) ||
        !plan_.problems[row_].allows(best))
      continue;
    row.first.push_back(best);
    break;
  }
  return !row.is_exhausted;
}

std::optional<Configuration> Explorer::propose() {
  constexpr std::size_t kProposalsPerUnsafe = 10;
  RowSearch& row = rows_[row_];
  const bool is_unsafe =
      row_ == 0 && !unsafe_.empty() && (tried_.size() + 1) % kProposalsPerUnsafe == 0;
  std::deque<Configuration>& queue = is_unsafe ? unsafe_ : row.first;
  if (queue.empty()) return row.search->propose();
  Configuration candidate = std::move(queue.front());
  queue.pop_front();
  return candidate;
}

// Those that differ from the row's best only in a parameter that the source does not name. One
// compile serves them all.
std::vector<Configuration> Explorer::variants_of_best() {
  constexpr std::size_t kMostVariants = 8;
  const Configuration best = estimates_.best(row_);
  std::vector<Configuration> variants;
  if (plan_.options.search != SearchMode::kAuto || std::exchange(rows_[row_].varied, best) == best)
    return variants;
  for (std::size_t i = 0; i < best.size(); ++i) {
    for (const std::int64_t value : context_.workload.family.parameters[i].values) {
      Configuration variant = best;
      variant[i] = value;
      if (variants.size() < kMostVariants && tried_.size() < limit_ &&
          plan_.problems[row_].allows(variant) && plan_.is_safe(variant) &&
          shares_program(variant, row_, best, row_) && take(variant))
        variants.push_back(variant);
    }
  }
  return variants;
}

// Gives the candidate to the row whose turn it is, unless there is no point in that.
bool Explorer::take(const Configuration& values) {
  const Measurement* earlier = context_.journal.find(values);
  const bool is_pending = tried_.contains(values) &&
                          (earlier == nullptr || context_.dispatcher.is_running(work_name(values)));
  if (is_pending || (earlier != nullptr && !earlier->ok()) ||
      !rows_[row_].seen.insert(values).second)
    return false;
  if (plan_.is_safe(values)) rows_[row_].search->reserve(values);
  tried_.insert(values);
  return true;
}

bool Explorer::shares_program(const Configuration& a, std::size_t at_a, const Configuration& b,
                              std::size_t at_b) const {
  try {
    return context_.workload.program_key(a, plan_.problems[at_a].sizes) ==
           context_.workload.program_key(b, plan_.problems[at_b].sizes);
  } catch (const Error&) {
    return false;  // The worker reports a define that cannot be worked out.
  }
}

ScreenRequest Explorer::request_for(const std::vector<Configuration>& candidates) const {
  std::vector<std::size_t> order = {row_};
  ScreenRequest request{
      plan_.problems[row_].sizes, row_, estimates_.best_ms(row_), {}, is_kept_[row_]};
  for (const std::size_t other : estimates_.by_likeness(row_)) {
    const auto comes_free = [&](const Configuration& values) {
      return plan_.problems[other].allows(values) && shares_program(values, row_, values, other);
    };
    if (other == row_ || !is_kept_[other] || !std::ranges::all_of(candidates, comes_free)) continue;
    const std::size_t nearest = std::ranges::min(
        order, {}, [&](std::size_t earlier) { return estimates_.distance(earlier, other); });
    const double below_ms = worth_timing_below_ms(nearest, other);
    if (below_ms <= estimates_.best_ms(nearest)) continue;
    request.further.push_back(
        {plan_.problems[other].sizes, other, estimates_.best_ms(other), nearest, below_ms});
    order.push_back(other);
  }
  return request;
}

// The cheaper a problem is to time, the further behind a candidate may be at a similar one. A
// problem with no row of its own is not worth a long launch.
double Explorer::worth_timing_below_ms(std::size_t judged_at, std::size_t problem) const {
  const Settings& settings = plan_.device.settings();
  const double growth = plan_.problems[problem].work / plan_.problems[judged_at].work;
  const double most_ms = problem < plan_.row_count ? 1e9 : settings.longest_further_run_ms / growth;
  const double best_ms = estimates_.best_ms(judged_at);
  if (is_sweep(plan_.options.search) || best_ms == 0 || estimates_.best_ms(problem) == 0)
    return most_ms;
  return std::min(most_ms, best_ms * (1.3 + settings.cheap_run_ms / estimates_.best_ms(problem)));
}

// A candidate that was too slow to be timed for a row has thereby shown that it is slow there too.
bool Explorer::tells_of(const Measurement& measurement, std::size_t row) const {
  if (!plan_.problems[row].allows(measurement.values)) return false;
  if (!measurement.ok() || measurement.time_at(row) > 0) return true;
  if (estimates_.best_ms(row) == 0 || !is_kept_[row]) return false;
  for (const std::size_t other : estimates_.by_likeness(row)) {
    if (measurement.time_at(other) > 0)
      return shares_program(measurement.values, other, measurement.values, row);
  }
  return false;
}

void Explorer::observe(const Measurement& measurement) {
  const Configuration& values = measurement.values;
  const bool may_win = plan_.is_safe(values);
  has_candidate_ = has_candidate_ || (measurement.ok() && may_win);
  estimates_.learn(measurement);
  Observation observation{std::nullopt, std::max(measurement.cost_s, 0.001)};
  if (measurement.ok()) {
    observation.error =
        relative_error(measurement) * plan_.device.settings().noise_between_candidates;
  }
  std::optional<double> least_lag;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    RowSearch& row = rows_[i];
    if (!tells_of(measurement, i)) continue;
    row.seen.insert(values);
    if (!may_win) continue;
    if (measurement.ok()) observation.time_ms = estimates_.score_ms(measurement, i);
    row.search->observe(values, observation);
    if (measurement.time_at(i) == 0) continue;

    const double score_ms = *observation.time_ms;
    const double lag = row.best_ms > 0 ? score_ms / row.best_ms : 1;
    if (lag <= 1) row.best_ms = score_ms;
    // A gain for one row of many counts by more than its share, or it would never be seen.
    relative_best_ *=
        std::pow(std::min(lag, 1.0), 1 / std::sqrt(static_cast<double>(rows_.size())));
    least_lag = std::min(least_lag.value_or(lag), lag);
    const double at_least_ms = score_ms / (1 + 2 * relative_error(measurement));
    if (known_.contains(values) && (row.best_known_ms == 0 || at_least_ms < row.best_known_ms))
      row.best_known_ms = at_least_ms;
  }
  if (least_lag) least_lag = relative_best_ * std::max(*least_lag, 1.0);
  if (may_win) progress_.add(least_lag, observation.error);
}

// Whether the database's rows have worked, and nothing has clearly beaten them. That is judged on
// the whole, since among many problems luck alone beats some.
bool Explorer::known_rows_hold() const {
  constexpr double kClearLead = 1.02;
  std::vector<double> leads;
  for (const RowSearch& row : rows_) {
    if (plan_.trust == Trust::kNone || row.best_known_ms == 0) return false;
    leads.push_back(row.best_known_ms / row.best_ms);
  }
  return geometric_mean(leads) < kClearLead;
}

bool Explorer::has_good_start() const {
  return !context_.forerunners.empty() || (plan_.trust == Trust::kInherited && known_rows_hold());
}

double Explorer::usual_length(const TaskPlan& plan) {
  return plan.trust == Trust::kInherited ? length_beside_inherited_rows(plan)
                                         : 1.2 * least_length(plan);
}

double Explorer::evaluations_left() const {
  constexpr double kForGainsToCome = 1.1;
  const double left = kForGainsToCome * static_cast<double>(progress_.evaluations_left());
  if (!known_rows_hold()) return left;
  const double enough = plan_.trust == Trust::kInherited
                            ? length_beside_inherited_rows(plan_)
                            : static_cast<double>(known_.size()) + least_length(plan_) / 2;
  return std::min(left, enough - static_cast<double>(progress_.evaluations()));
}

double Explorer::untried() const {
  double most = 0;
  for (const RowSearch& row : rows_)
    most = std::max(most, row.space_size - static_cast<double>(row.seen.size()));
  return most;
}

}  // namespace hone
