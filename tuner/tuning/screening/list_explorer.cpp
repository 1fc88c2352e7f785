#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/error.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/screening/explorer.hpp"
#include "tuner/tuning/screening/problem_times.hpp"
#include "tuner/tuning/screening/size_scaling.hpp"

namespace hone {
namespace {

// A search refits its model when its turn comes, so a turn is several proposals.
constexpr std::size_t kProposalsPerTurn = 5;
constexpr double kGainWorthHaving = 0.98;
constexpr std::size_t kMostTwins = 8;
constexpr std::size_t kStartingPointsEach = 3;

// Has a search for each problem, and they take turns to propose. A candidate is compiled once,
// checked at the problem that proposed it, and timed at the others for as long as it does well.
// Every search learns from all of those times.
class ListExplorer : public Explorer {
 public:
  ListExplorer(TaskContext& context, std::size_t limit)
      : context_(context), plan_(context.plan), limit_(limit), times_(plan_) {
    std::int64_t spare_bytes = 2 * spare_bytes_each(context, context.workers);
    for (const PlannedProblem& problem : plan_.problems) {
      Lane& lane = lanes_.emplace_back(Lane{make_search_at(context, problem.sizes), {}, {}});
      const std::int64_t bytes = worker_bytes(context.workload, problem.sizes);
      lane.is_resident = bytes <= spare_bytes;
      if (lane.is_resident) spare_bytes -= bytes;
      space_size_ = std::max(space_size_, lane.search.space_size);
      const std::vector<Configuration>& rows = problem.known.starting_points;
      lane.first.assign(rows.begin(), rows.begin() + std::min<std::ptrdiff_t>(std::ssize(rows),
                                                                              kStartingPointsEach));
      if (problem.known.baseline) owed_.push_back(problem.known.baseline->values);
    }
    if (plan_.known.baseline) owed_.push_back(plan_.known.baseline->values);
    owed_.insert(owed_.end(), context.retries.begin(), context.retries.end());
    for (const Measurement& earlier : context.journal.measurements()) {
      tried_.insert(earlier.values);
      ListExplorer::observe(earlier);
    }
  }

  std::vector<Configuration> next_batch(std::size_t most, bool searches) override {
    if (auto row = next_owed()) return {std::move(*row)};
    std::vector<Configuration> batch;
    while (searches && batch.empty() && tried_.size() < limit_ && choose_lane()) {
      Lane& lane = lanes_[lane_];
      if (lane.proposals > kProposalsPerTurn) batch = twins_of_best();
      while (batch.size() < most && tried_.size() < limit_ && !lane.is_exhausted) {
        std::optional<Configuration> candidate = propose(lane);
        if (candidate && take(*candidate)) batch.push_back(std::move(*candidate));
      }
      lane.proposals += std::min(batch.size(), most);
      left_in_turn_ -= std::min({left_in_turn_, batch.size(), most});
    }
    return batch;
  }

  Request request_for(const std::vector<Configuration>& candidates) const override {
    std::vector<std::size_t> order = {lane_};
    ScreenRequest screen{
        plan_.problems[lane_].sizes, times_.best_ms(lane_), {}, lanes_[lane_].is_resident};
    for (const std::size_t other : times_.by_likeness(lane_)) {
      const auto comes_free = [&](const Configuration& values) {
        return plan_.problems[other].allows(values) &&
               program_of(values, lane_) == program_of(values, other);
      };
      if (other == lane_ || !lanes_[other].is_resident ||
          !std::ranges::all_of(candidates, comes_free))
        continue;
      const auto nearest = std::ranges::min_element(
          order, {}, [&](std::size_t earlier) { return times_.distance(earlier, other); });
      screen.further.push_back({plan_.problems[other].sizes, times_.best_ms(other),
                                static_cast<std::size_t>(nearest - order.begin()),
                                worth_timing_below_ms(*nearest, other)});
      order.push_back(other);
    }
    return {std::move(screen), [order, count = lanes_.size()](Measurement& measurement) {
              const std::vector<double> further =
                  std::exchange(measurement.problem_ms, std::vector<double>(count));
              measurement.problem_ms[order[0]] = measurement.time_ms;
              for (std::size_t i = 0; i < further.size(); ++i)
                measurement.problem_ms[order.at(i + 1)] = further[i];
            }};
  }

  void observe(const Measurement& measurement) override {
    ++evaluations_;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const double time_ms = TimesByProblem::time_at(measurement, i);
      if (time_ms > 0 && (times_.best_ms(i) == 0 || time_ms < kGainWorthHaving * times_.best_ms(i)))
        last_gain_ = evaluations_;
    }
    times_.learn(measurement);
    const Configuration& values = measurement.values;
    const bool may_win = plan_.hazard_of(values) == nullptr;
    has_candidate_ = has_candidate_ || (measurement.ok() && may_win);
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (!may_win || !plan_.problems[i].allows(values)) continue;
      // A candidate that was too slow to go on with has said as much about this problem too.
      const bool tells = !measurement.ok() || TimesByProblem::time_at(measurement, i) > 0 ||
                         (times_.best_ms(i) > 0 && could_have_been_timed(measurement, i));
      if (!tells) continue;
      lanes_[i].seen.insert(values);
      lanes_[i].search.search->observe(
          values, observation_of(context_, measurement,
                                 times_.best_ms(i) * times_.slowdown(measurement, i)));
    }
  }

  bool has_candidate() const override { return has_candidate_; }

  double evaluations_left() const override {
    const auto usual = static_cast<std::size_t>(usual_search_length(plan_, space_size_, false));
    if (evaluations_ >= last_gain_ + usual / 3) return 0;
    // Gains tend to go on for as long again as they have so far.
    const std::size_t likely_end = 2 * last_gain_ + usual / 3;
    return std::min(usual_search_length(plan_, space_size_, inherited_rows_hold()),
                    static_cast<double>(likely_end)) -
           static_cast<double>(evaluations_);
  }

  double expected_gain() const override {
    double sum = 0;
    for (const Lane& lane : lanes_) sum += lane.search.search->expected_gain();
    return sum / static_cast<double>(lanes_.size());
  }

  double space_size() const override { return space_size_; }

  double untried() const override {
    double most = 0;
    for (const Lane& lane : lanes_)
      most = std::max(most, lane.search.space_size - static_cast<double>(lane.seen.size()));
    return most;
  }

  // On the whole, since among many problems luck alone beats some. Sizes that the user lists may
  // lie far from those that the rows were tuned for.
  bool inherited_rows_hold() const override {
    double log_gain = 0;
    double count = 0;
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const KnownStart& known = plan_.problems[i].known;
      const Measurement* row =
          known.is_inherited ? context_.journal.find(known.baseline->values) : nullptr;
      if (plan_.sizes_given || row == nullptr || !row->ok()) return false;
      if (TimesByProblem::time_at(*row, i) == 0) continue;
      log_gain += std::log(times_.slowdown(*row, i));
      ++count;
    }
    return count > 0 && std::exp(-log_gain / count) > kGainWorthHaving;
  }

 private:
  struct Lane {
    SizedSearch search;
    std::deque<Configuration> first;  // before the search's own
    std::set<Configuration> seen;     // sent off for this problem, or observed at it
    Configuration twinned = {};       // the last best whose twins were tried
    std::size_t proposals = 0;
    bool is_resident = false;  // every worker has room to keep its buffers
    bool is_exhausted = false;
  };

  // The current rows and the retries are tried whatever the limit.
  std::optional<Configuration> next_owed() {
    for (; !owed_.empty(); owed_.pop_front()) {
      const Configuration& row = owed_.front();
      // At a problem whose current row it is, else at the first that it can run.
      const auto home =
          std::ranges::max_element(plan_.problems, {}, [&](const PlannedProblem& problem) {
            return std::pair(problem.allows(row),
                             problem.known.baseline && problem.known.baseline->values == row);
          });
      if (tried_.contains(row) || !home->allows(row)) continue;
      lane_ = static_cast<std::size_t>(home - plan_.problems.begin());
      if (take(row)) return row;
    }
    return std::nullopt;
  }

  // The turn goes to whoever has had the least for its weight. False if nobody has more to try.
  bool choose_lane() {
    if (left_in_turn_ > 0 && !lanes_[lane_].is_exhausted) return true;
    const auto rank = [&](std::size_t i) {
      return std::pair(lanes_[i].is_exhausted, static_cast<double>(lanes_[i].proposals) /
                                                   std::sqrt(plan_.problems[i].calls));
    };
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (rank(i) < rank(lane_)) lane_ = i;
    }
    // At first every problem must be reached soon.
    left_in_turn_ = lanes_[lane_].proposals == 0 ? 1 : kProposalsPerTurn;
    // The best for a similar problem that needs another program, or that was judged too early.
    for (const std::size_t other : times_.by_likeness(lane_)) {
      const Configuration& best = times_.best(other);
      if (lanes_[lane_].proposals == 0 || best.empty() || lanes_[lane_].seen.contains(best) ||
          !plan_.problems[lane_].allows(best))
        continue;
      lanes_[lane_].first.push_back(best);
      break;
    }
    return !lanes_[lane_].is_exhausted;
  }

  // Those that differ from the lane's best only in a parameter that the source does not name. One
  // compile serves them all.
  std::vector<Configuration> twins_of_best() {
    const Configuration best = times_.best(lane_);
    const PlannedProblem& problem = plan_.problems[lane_];
    std::vector<Configuration> twins;
    if (std::exchange(lanes_[lane_].twinned, best) == best) return twins;
    for (std::size_t i = 0; i < best.size(); ++i) {
      for (const std::int64_t value : context_.workload.family.parameters[i].values) {
        Configuration twin = best;
        twin[i] = value;
        if (twins.size() == kMostTwins || tried_.size() >= limit_ || !problem.allows(twin) ||
            plan_.hazard_of(twin) != nullptr)
          continue;
        if (program_of(twin, lane_) == program_of(best, lane_) && take(twin)) twins.push_back(twin);
      }
    }
    return twins;
  }

  static std::optional<Configuration> propose(Lane& lane) {
    std::optional<Configuration> candidate;
    if (lane.first.empty()) {
      candidate = lane.search.search->propose();
      lane.is_exhausted = !candidate;
    } else {
      candidate = std::move(lane.first.front());
      lane.first.pop_front();
    }
    return candidate;
  }

  // Gives the candidate to the present lane, unless there is no point in that.
  bool take(const Configuration& values) {
    const Measurement* earlier = context_.journal.find(values);
    const bool is_pending =
        tried_.contains(values) &&
        (earlier == nullptr || context_.dispatcher.is_running(work_name(values)));
    if (is_pending || (earlier != nullptr && !earlier->ok()) ||
        !lanes_[lane_].seen.insert(values).second)
      return false;
    lanes_[lane_].search.search->reserve(values);
    tried_.insert(values);
    return true;
  }

  // Empty if its defines cannot be worked out, which the worker will report.
  NamedValues program_of(const Configuration& values, std::size_t problem) const {
    try {
      return context_.workload.program_key(values, plan_.problems[problem].sizes);
    } catch (const Error&) {
      return {};
    }
  }

  bool could_have_been_timed(const Measurement& measurement, std::size_t problem) const {
    if (!lanes_[problem].is_resident) return false;
    const auto timed = std::ranges::find_if(times_.by_likeness(problem), [&](std::size_t other) {
      return TimesByProblem::time_at(measurement, other) > 0;
    });
    return timed != times_.by_likeness(problem).end() &&
           program_of(measurement.values, *timed) == program_of(measurement.values, problem);
  }

  // The cheaper a problem is to time, the further behind a candidate may be at a similar one.
  double worth_timing_below_ms(std::size_t judged_at, std::size_t problem) const {
    constexpr double kAny = 1e9;
    if (is_sweep(plan_.options.search) || times_.best_ms(judged_at) == 0 ||
        times_.best_ms(problem) == 0)
      return kAny;
    return times_.best_ms(judged_at) *
           (1.3 + plan_.device.settings().cheap_run_ms / times_.best_ms(problem));
  }

  TaskContext& context_;
  const TaskPlan& plan_;
  std::size_t limit_;
  TimesByProblem times_;
  std::vector<Lane> lanes_;  // one for each problem
  std::size_t lane_ = 0;
  std::size_t left_in_turn_ = 0;
  std::deque<Configuration> owed_;
  std::set<Configuration> tried_;
  std::size_t evaluations_ = 0;
  std::size_t last_gain_ = 0;  // the evaluation that last made some problem faster
  double space_size_ = 0;
  bool has_candidate_ = false;
};

}  // namespace

std::unique_ptr<Explorer> make_list_explorer(TaskContext& context, std::size_t limit) {
  return std::make_unique<ListExplorer>(context, limit);
}

}  // namespace hone
