#include "tuner/tuning/finals/library_timing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "tuner/tuning/surroundings.hpp"

namespace hone {
namespace {

// Times that were taken with another setting of the library do not count.
std::string timing_name(const TaskPlan& plan, NamedValues sizes) {
  sizes.insert(plan.workload->library_setting.begin(), plan.workload->library_setting.end());
  return timed_calls_name(sizes);
}

const Verification* find_timing(const TaskContext& context, const Configuration& row,
                                const std::string& name) {
  return context.journal.find_verification(row, name, context.plan.provider.library());
}

VerifyRequest request_for(const Grid& grid, const TaskPlan& plan, const Scoreboard& board) {
  constexpr std::size_t kMostRows = 6;
  VerifyRequest request{"", plan.problems[grid.problems[0]].sizes, grid.points};
  for (const std::size_t i : grid.problems) {
    if (!board.rows[i].empty() && request.rows.size() < kMostRows &&
        std::ranges::count(request.rows, board.rows[i]) == 0)
      request.rows.push_back(board.rows[i]);
  }
  // A budget may leave time for few of the sizes, so a run with another one times them anew.
  const std::string content = Json(request.nearby).line() + Json(request.rows).line() +
                              std::to_string(plan.options.budget_s.value_or(0));
  request.routine = timing_name(plan, request.timed_at) + " and around, " + fingerprint(content);
  return request;
}

}  // namespace

std::vector<std::pair<Configuration, VerifyRequest>> library_timings(const TaskContext& context,
                                                                     const Scoreboard& board) {
  const TaskPlan& plan = context.plan;
  std::vector<std::pair<Configuration, VerifyRequest>> timings;
  bool looks_around = !plan.options.problems.empty();
  for (std::size_t i = 0; i < plan.row_count; ++i) {
    if (board.rows[i].empty()) continue;
    const NamedValues& sizes = plan.problems[i].sizes;
    timings.push_back({board.rows[i], {timing_name(plan, sizes), sizes}});
    looks_around &= find_timing(context, board.rows[i], timings.back().second.routine) != nullptr;
  }
  if (!looks_around) return timings;
  // A job that the budget cuts off loses all its times, so it keeps well within what is left.
  const double elapsed_s = context.dispatcher.seconds();
  const double budget_s = plan.options.budget_s.value_or(1e9);
  const double allowance_s =
      std::min({std::clamp(elapsed_s / 2, 15.0, 120.0), budget_s / 4, (budget_s - elapsed_s) / 2});
  const std::vector<Grid> grids = grids_around(plan);
  for (const Grid& grid : grids) {
    VerifyRequest request = request_for(grid, plan, board);
    request.allowance_s = allowance_s / static_cast<double>(grids.size());
    if (!request.rows.empty() && !request.nearby.empty())
      timings.emplace_back(request.rows[0], request);
  }
  return timings;
}

void fill_in_call_times(const TaskContext& context, const Scoreboard& board, Result& result) {
  const KernelProvider& provider = context.plan.provider;
  result.library_setting = context.workload.library_setting;
  std::string cause = provider.library().empty() ? provider.why_no_library() : "the run ended";
  std::size_t untimed = 0;
  for (TunedProblem& problem : result.problems) {
    const Verification* made =
        find_timing(context, problem.winner, timing_name(context.plan, problem.sizes));
    if (made != nullptr && made->call_ms.size() == 2) {
      problem.call_ms = rounded(made->call_ms[0], 4);
      problem.library_ms = rounded(made->call_ms[1], 4);
      continue;
    }
    ++untimed;
    if (made != nullptr) cause = made->failure;
  }
  if (untimed > 0) {
    result.notes.push_back(fmt::format(
        "{} of {} problems were not timed against the library, so hone run will not serve them: {}",
        untimed, result.problems.size(), cause));
  }
  for (const auto& [row, request] : library_timings(context, board)) {
    if (request.nearby.empty()) continue;
    const Verification* made = find_timing(context, row, request.routine);
    if (made == nullptr || made->call_ms.empty()) {
      result.notes.push_back(fmt::format(
          "no sizes around {} were timed against the library: {}", to_text(request.timed_at),
          made == nullptr ? "the run ended; repeat it with more time" : made->failure));
      continue;
    }
    if (!made->failure.empty()) {
      result.notes.push_back(
          fmt::format("not all sizes around {} were timed against the library: {}",
                      to_text(request.timed_at), made->failure));
    }
    Surroundings& around = result.surroundings.emplace_back(Surroundings{request.rows, {}});
    const auto rows = std::ssize(request.rows);
    auto time = made->call_ms.begin();
    for (const NamedValues& sizes : request.nearby) {
      if (made->call_ms.end() - time <= 2 * rows) break;
      around.points.push_back(
          {sizes, {time, time + rows}, {time + rows, time + 2 * rows}, time[2 * rows]});
      time += 2 * rows + 1;
    }
  }
}

}  // namespace hone
