#include "tuner/tuning/finals/scoreboard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tuner/tuning/screening/problem_times.hpp"

namespace hone {
namespace {

void collect_failures(const TaskContext& context, const Lineup& lineup, Scoreboard& board) {
  std::set<Configuration> entrants;
  for (const Heat& heat : lineup.heats) entrants.insert(heat.entrants.begin(), heat.entrants.end());
  const auto fail = [&](const Configuration& values, Status status, const std::string& detail) {
    const Measurement& screened = *context.journal.find(values);
    return board.failures
        .emplace(values,
                 Measurement{values, status, 0, 0, 0, {}, detail, screened.cost_s, screened.at_s})
        .second;
  };
  const auto read = [&](const RaceRecord& record) {
    for (const Measurement& raced : record.race.measurements) {
      if (raced.ok() || !entrants.contains(raced.values)) continue;
      fail(raced.values, raced.status,
           fmt::format("at {}: {}", to_text(record.race.sizes), raced.detail));
    }
  };
  for (const std::optional<RaceRecord>& record : board.races) {
    if (record) read(*record);
  }
  for (const Configuration& values : entrants) {
    for (const RaceRecord& record : context.journal.races()) {
      if (record.confirms &&
          &record == context.journal.find_race(record.race.sizes, {values}, true))
        read(record);
    }
  }
  for (const Configuration& values : lineup.contenders) {
    for (const std::string& routine : context.plan.routines) {
      const Verification* tried =
          context.journal.find_verification(values, routine, library_name(context.workload));
      if (tried == nullptr || tried->failure.empty()) continue;
      const bool timed_out = tried->timed_out_s > 0;
      if (fail(values, timed_out ? Status::kCompileTimeout : Status::kWrongInLibrary,
               tried->failure) &&
          timed_out)
        ++board.verifying_timeouts;
    }
  }
}

std::optional<Standing> overall_standing(const TaskContext& context, const Lineup& lineup,
                                         const Scoreboard& board, const Configuration& values) {
  std::vector<Measurement> times;
  std::vector<double> weights;
  for (std::size_t i = 0; i < lineup.heats.size(); ++i) {
    if (!board.races[i] ||
        std::ranges::none_of(board.races[i]->race.measurements, &Measurement::ok))
      continue;
    if (const Measurement* raced = board.raced(i, values)) {
      times.push_back(*raced);
    } else if (std::ranges::count(lineup.heats[i].entrants, values) > 0) {
      return std::nullopt;
    } else {
      times.push_back(*std::ranges::find_if(board.races[i]->race.measurements, &Measurement::ok));
      times.back().time_ms *= TimesByProblem::kSlowdownIfUnable;
    }
    weights.push_back(lineup.heats[i].weight);
  }
  // Where the race at the task's own sizes is missing, the screening stands in.
  if (context.plan.problems.empty() && board.raced(0, values) == nullptr)
    times.push_back(*context.journal.find(values));
  if (times.empty()) {
    // A list's contenders come best first, and without a race nothing more is known.
    return Standing{values,
                    1 + static_cast<double>(std::ranges::find(lineup.contenders, values) -
                                            lineup.contenders.begin()),
                    0};
  }
  std::vector<const Measurement*> pointers;
  pointers.reserve(times.size());
  for (const Measurement& time : times) pointers.push_back(&time);
  return standing_of(values, pointers, weights);
}

void give_rows(const TaskContext& context, const Lineup& lineup, Scoreboard& board) {
  std::vector<ProblemStandings> problems;
  std::vector<std::size_t> heats;
  for (std::size_t i = 0; i < lineup.heats.size(); ++i) {
    ProblemStandings problem{{}, context.plan.problems[i].known.incumbent()};
    for (const Configuration& values : lineup.heats[i].entrants) {
      const Measurement* raced = board.raced(i, values);
      if (raced != nullptr && !board.failures.contains(values))
        problem.standings.push_back(standing_of(values, {raced}));
    }
    if (!problem.standings.empty()) {
      problems.push_back(std::move(problem));
      heats.push_back(i);
    } else if (board.races[i] && !board.races[i]->race.measurements.empty()) {
      board.has_lost_a_problem = true;
    }
  }
  const std::vector<Configuration> shared = share_rows(problems);
  board.rows.resize(lineup.heats.size());
  for (std::size_t i = 0; i < heats.size(); ++i) board.rows[heats[i]] = shared[i];
}

}  // namespace

Scoreboard::Scoreboard(const TaskContext& context, const Lineup& lineup) {
  for (const Heat& heat : lineup.heats) {
    const RaceRecord* record = context.journal.find_race(heat.sizes, heat.entrants);
    races.push_back(record == nullptr ? std::nullopt : std::optional(*record));
    has_raced = has_raced && (record != nullptr || heat.entrants.empty());
  }
  collect_failures(context, lineup, *this);
  std::vector<Standing> may_win;
  for (const Configuration& values : lineup.contenders) {
    const std::optional<Standing> standing = overall_standing(context, lineup, *this, values);
    if (!standing) continue;
    standings.emplace(values, *standing);
    if (context.plan.hazard_of(values) == nullptr && !failures.contains(values))
      may_win.push_back(*standing);
  }
  if (!may_win.empty()) leader = choose_winner(may_win, context.plan.known.incumbent());
  if (!context.plan.problems.empty()) give_rows(context, lineup, *this);
}

const Measurement* Scoreboard::raced(std::size_t heat, const Configuration& values) const {
  if (!races[heat]) return nullptr;
  const std::vector<Measurement>& all = races[heat]->race.measurements;
  const auto found = std::ranges::find(all, values, &Measurement::values);
  return found == all.end() || !found->ok() ? nullptr : &*found;
}

}  // namespace hone
