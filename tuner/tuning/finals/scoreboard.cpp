#include "tuner/tuning/finals/scoreboard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/tuning/finals/awkward_sizes.hpp"

namespace hone {
namespace {

void collect_failures(const TaskContext& context, const Lineup& lineup, Scoreboard& board) {
  const auto fail = [&](const Configuration& values, Status status, const std::string& detail) {
    const Measurement* screened = context.journal.find(values);
    if (screened == nullptr) return false;
    const Measurement failure{values,           status,        0, 0, 0, {}, detail,
                              screened->cost_s, screened->at_s};
    return board.failures.emplace(values, failure).second;
  };
  const auto read = [&](const Race& race) {
    for (const Measurement& raced : race.measurements) {
      if (!raced.ok())
        fail(raced.values, raced.status,
             fmt::format("at {}: {}", to_text(race.sizes), raced.detail));
    }
  };
  for (const std::optional<RaceRecord>& record : board.races) {
    if (record) read(record->race);
  }
  std::ranges::for_each(checks_that_count(context), read);
  for (const Configuration& values : lineup.contenders) {
    for (const std::string& routine : context.plan.routines) {
      const Verification* tried =
          context.journal.find_verification(values, routine, context.plan.provider.library());
      if (tried == nullptr || tried->failure.empty()) continue;
      const bool timed_out = tried->timed_out_s > 0;
      if (fail(values, timed_out ? Status::kCompileTimeout : Status::kWrongInLibrary,
               tried->failure) &&
          timed_out)
        ++board.verifying_timeouts;
    }
  }
}

// Nothing if it failed in a race.
std::optional<Standing> overall_standing(const TaskContext& context, const Lineup& lineup,
                                         const Scoreboard& board, const Configuration& values) {
  std::vector<Measurement> times;
  std::vector<double> weights;
  for (std::size_t i = 0; i < board.races.size(); ++i) {
    const bool has_times =
        board.races[i] && std::ranges::any_of(board.races[i]->race.measurements, &Measurement::ok);
    if (!has_times && i >= context.plan.row_count) continue;
    const bool is_entrant = std::ranges::count(lineup.entrants[i], values) > 0;
    weights.push_back(context.plan.problems[i].calls);
    if (has_times && is_entrant) {
      if (board.raced(i, values) == nullptr) return std::nullopt;
      times.push_back(*board.raced(i, values));
      continue;
    }
    Measurement& guess = times.emplace_back(*context.journal.find(values));
    guess.time_ms = is_entrant ? lineup.estimates.time_ms(guess, i)
                               : Estimates::kSlowdownIfUnable *
                                     std::max(lineup.estimates.best_ms(i), guess.time_ms * 1e-6);
  }
  return standing_of(values, times, weights);
}

void give_rows(const TaskContext& context, const Lineup& lineup, Scoreboard& board) {
  std::vector<ProblemStandings> problems;
  for (std::size_t i = 0; i < context.plan.row_count; ++i) {
    ProblemStandings& problem = problems.emplace_back();
    problem.incumbent = context.plan.problems[i].known.incumbent();
    for (const Configuration& values : lineup.entrants[i]) {
      const Measurement* raced = board.raced(i, values);
      if (raced != nullptr && !board.failures.contains(values) && context.plan.is_safe(values))
        problem.standings.push_back(standing_of(values, {*raced}));
    }
    if (problem.standings.empty() && board.races[i] && !board.races[i]->race.measurements.empty())
      board.has_lost_a_problem = true;
  }
  board.rows = share_rows(problems);
  if (board.rows.size() == 1 && board.leader) board.rows[0] = board.leader->winner.values;
}

}  // namespace

Scoreboard::Scoreboard(const TaskContext& context, const Lineup& lineup) {
  for (std::size_t i = 0; i < lineup.entrants.size(); ++i) {
    const std::vector<Configuration>& entrants = lineup.entrants[i];
    const RaceRecord* record =
        entrants.empty() ? nullptr
                         : context.journal.find_race(context.plan.problems[i].sizes, entrants);
    races.push_back(record == nullptr ? std::nullopt : std::optional(*record));
    has_raced = has_raced && (record != nullptr || entrants.empty());
  }
  collect_failures(context, lineup, *this);
  std::vector<Standing> may_win;
  for (const Configuration& values : lineup.contenders) {
    const std::optional<Standing> standing = overall_standing(context, lineup, *this, values);
    if (!standing) continue;
    standings.emplace(values, *standing);
    if (context.plan.is_safe(values) && !failures.contains(values)) may_win.push_back(*standing);
  }
  if (!may_win.empty()) leader = choose_winner(may_win, context.plan.known.incumbent());
  give_rows(context, lineup, *this);
}

const Measurement* Scoreboard::raced(std::size_t problem, const Configuration& values) const {
  return races[problem] ? find_ok(races[problem]->race.measurements, values) : nullptr;
}

}  // namespace hone
