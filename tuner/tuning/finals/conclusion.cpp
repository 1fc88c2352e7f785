// The part of the finals that fills in the result.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tuner/tuning/finals/finals.hpp"
#include "tuner/tuning/finals/library_timing.hpp"

namespace hone {
namespace {

void add_safety_notes(const TaskPlan& plan, const Scoreboard& board, Result& result) {
  for (const Measurement& tried : result.measurements) {
    if (tried.ok() && !plan.is_safe(tried.values)) result.unsafe.push_back(tried.values);
  }
  const Hazard* costliest = nullptr;
  double gain = 0;
  for (const auto& [values, standing] : board.standings) {
    const Hazard* hazard = plan.hazard_of(values);
    if (hazard != nullptr && board.leader->winner.score_ms / standing.score_ms - 1 > gain) {
      gain = board.leader->winner.score_ms / standing.score_ms - 1;
      costliest = hazard;
    }
  }
  if (costliest != nullptr) {
    result.notes.push_back(fmt::format(
        "safety cost {:.1f}% in speed: a faster configuration may not win, as {}{}", 100 * gain,
        costliest->why, costliest->is_waivable ? " (--gemm-only allows it)" : ""));
  } else if (!result.unsafe.empty()) {
    result.notes.emplace_back(
        "safety cost nothing: no configuration that breaks other routines was faster");
  }
  if (const Hazard* waived =
          plan.workload->family.find_hazard(result.kernel_set, result.winner, result.precision)) {
    result.notes.push_back("the winner is for callers of GEMM only, as " + waived->why);
  }
}

void add_race_notes(const Scoreboard& board, Result& result) {
  bool has_warned = false;
  for (const std::optional<RaceRecord>& record : board.races) {
    if (!record || record->warning.empty()) continue;
    // Every race that was not held is named, and one word on a busy device is enough.
    if (record->race.measurements.empty() || !std::exchange(has_warned, true))
      result.notes.push_back(record->warning);
  }
  constexpr std::size_t kMostNamed = 5;
  std::size_t rejected = 0;
  for (const auto& [values, failure] : board.failures) {
    if (++rejected > kMostNamed) continue;
    result.notes.push_back(fmt::format("the candidate {} was rejected: {}",
                                       to_text(name_values(result.parameter_names, values)),
                                       failure.detail));
  }
  if (rejected > kMostNamed)
    result.notes.push_back(fmt::format("{} more candidates were rejected", rejected - kMostNamed));
}

// Returns the speed-up over each problem's current row, by the weights, if one of those raced.
std::optional<double> fill_in_problems(const TaskContext& context, const Lineup& lineup,
                                       const Scoreboard& board, Result& result) {
  result.problems.clear();
  double gain = 0;
  double calls = 0;
  for (std::size_t i = 0; i < context.plan.row_count; ++i) {
    const PlannedProblem& problem = context.plan.problems[i];
    if (const Measurement* raced = board.raced(i, board.rows[i])) {
      result.problems.push_back({problem.sizes, problem.calls, raced->values, raced->time_ms});
      const Measurement* before =
          problem.known.baseline ? board.raced(i, problem.known.baseline->values) : nullptr;
      if (before == nullptr) continue;
      gain += problem.calls * std::log(before->time_ms / raced->time_ms);
      calls += problem.calls;
    } else if (!board.races[i] && !lineup.entrants[i].empty() &&
               !board.failures.contains(lineup.entrants[i][0])) {
      // The run was stopped before this race, so the screening's favourite is the best so far.
      const Measurement& screened = *context.journal.find(lineup.entrants[i][0]);
      result.problems.push_back(
          {problem.sizes, problem.calls, screened.values, screened.time_at(i)});
    } else {
      result.notes.push_back(
          fmt::format("{} has no row, as none was seen to be right there", to_text(problem.sizes)));
      for (Measurement& tried : result.measurements) {
        if (result.problems.size() < tried.problem_ms.size())
          tried.problem_ms.erase(tried.problem_ms.begin() + std::ssize(result.problems));
      }
    }
  }
  return calls > 0 ? std::optional(std::exp(gain / calls)) : std::nullopt;
}

void fill_in_measurements(const TaskContext& context, const Lineup& lineup,
                          const Failures& failures, Result& result) {
  result.measurements = context.journal.measurements();
  for (Measurement& tried : result.measurements) {
    if (const auto failure = failures.find(tried.values); failure != failures.end())
      tried = failure->second;
    if (!context.plan.is_list || !tried.ok()) continue;
    // Each was screened at some problems only, so one time must stand for all of them.
    if (tried.problem_ms.empty()) tried.problem_ms = {tried.time_ms};
    tried.problem_ms.resize(context.plan.problems.size());
    tried.time_ms = lineup.estimates.overall_ms(tried);
  }
}

// The board must have a leader. Also adds the races, the speed-up and the notes on them. Returns
// why there is no result after all, if there is none.
std::optional<std::string> fill_in_winners(const TaskContext& context, const Lineup& lineup,
                                           const Scoreboard& board, Result& result) {
  result.winner = board.leader->winner.values;
  result.ties = board.leader->ties;
  for (const std::optional<RaceRecord>& record : board.races) {
    if (record && !record->race.measurements.empty()) result.races.push_back(record->race);
  }
  for (Race& check : checks_that_count(context)) {
    // Where it raced too, only a failure is news.
    if (std::ranges::count(result.races, check.sizes, &Race::sizes) > 0)
      std::erase_if(check.measurements, std::mem_fn(&Measurement::ok));
    if (!check.measurements.empty()) result.checks.push_back(std::move(check));
  }
  add_race_notes(board, result);
  add_safety_notes(context.plan, board, result);

  result.baseline = context.plan.known.baseline;
  std::optional<double> speedup;
  if (context.plan.is_list) {
    speedup = fill_in_problems(context, lineup, board, result);
    if (result.problems.empty()) return result.notes.back();
    result.sizes = result.problems[0].sizes;
    if (context.plan.times_library) fill_in_call_times(context, board, result);
  } else if (result.baseline && board.standings.contains(result.baseline->values)) {
    speedup = board.standings.at(result.baseline->values).score_ms / board.leader->winner.score_ms;
  }
  if (result.baseline) result.baseline->speedup = speedup;
  return std::nullopt;
}

std::string why_none_worked(const std::vector<Measurement>& measurements) {
  if (measurements.empty()) return "nothing was measured";
  const auto failed = std::ranges::find_if_not(measurements, &Measurement::ok);
  if (failed == measurements.end())
    return "only configurations that break other routines were measured";
  return fmt::format("none of the {} candidates can win; the first failure was {}: {}",
                     measurements.size(), name_of(failed->status), failed->detail);
}

}  // namespace

std::optional<std::string> Finals::conclude(Result& result) {
  read_journal();
  Failures failures = disqualified_;
  failures.insert(board_->failures.begin(), board_->failures.end());
  fill_in_measurements(context_, lineup_, failures, result);
  if (library_is_too_slow())
    return "the library does not compile its routines in time; try a longer --compile-timeout, or "
           "--no-verify";
  if (!board_->leader) return why_none_worked(result.measurements);
  if (auto why = fill_in_winners(context_, lineup_, *board_, result)) return why;

  result.checks.insert(result.checks.end(), pending_.all_wrong.begin(), pending_.all_wrong.end());
  result.divisors = pending_.divisors;
  result.notes.insert(result.notes.end(), pending_.notes.begin(), pending_.notes.end());
  if (!board_->has_raced || !pending_.checks.empty())
    result.notes.emplace_back(
        "the run ended before the winner had been checked again at every size");
  if (library_calls_.empty()) {
    result.verified = plan_.routines;
  } else if (!plan_.routines.empty()) {
    result.notes.emplace_back("the run ended before the library had verified the winner");
  }
  return std::nullopt;
}

}  // namespace hone
