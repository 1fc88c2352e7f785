#include "tuner/tuning/finals/finals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/tuning/finals/library_timing.hpp"

namespace hone {
namespace {

// When every finalist is disqualified, the next best get their turn, but not for ever.
constexpr int kMostRounds = 4;
// After so many of its calls have timed out or failed, the library is left alone.
constexpr std::size_t kMostLibraryFailures = 3;

}  // namespace

Finals::Finals(TaskContext& context)
    : context_(context),
      lineup_(pick_lineup(context, [](const Configuration&) { return true; }, {})) {
  read_journal();
}

void Finals::read_journal() {
  if (board_ && outcomes_ == context_.journal.outcome_count()) return;
  outcomes_ = context_.journal.outcome_count();
  board_.emplace(context_, lineup_);
  has_new_witnesses_ = invited_.empty() && !AwkwardFindings(context_).right.empty();
  pending_ = {};
  library_calls_.clear();
  if (!board_->leader) return;
  if (board_->has_raced) plan_checks();
  plan_library_calls();
}

// The winners were checked only before they were timed, and only at the sizes that they raced at.
void Finals::plan_checks() {
  const Configuration& leader = board_->leader->winner.values;
  std::set<Configuration> checked;
  const auto check = [&](const Configuration& winner, std::size_t problem) {
    const RaceRecord* record =
        pending_.require(context_.journal, plan_.problems[problem].sizes, {winner});
    for (const std::string& note : split(record != nullptr ? record->warning : "", '\n'))
      pending_.note(note);
    if (checked.insert(winner).second)
      check_at_awkward_sizes(context_, lineup_, winner, problem, pending_);
  };
  for (std::size_t i = 0; i < plan_.problems.size(); ++i) {
    if (i < plan_.row_count) {
      if (!board_->rows[i].empty()) check(board_->rows[i], i);
      // What repeating does to it shows at any size, and large buffers hold the device for long.
      if (!checked.contains(leader) && board_->raced(i, leader) != nullptr) check(leader, i);
    } else if (const auto why = why_unchecked(leader, i); why && lineup_.entrants[i].empty()) {
      pending_.note(fmt::format("the winner was not checked at {}, where {}",
                                to_text(plan_.problems[i].sizes), *why));
    } else if (lineup_.entrants[i].empty()) {
      check(leader, i);
    }
  }
  check_losers(context_, lineup_, pending_);
  advise_on_constraint(context_, lineup_, leader, pending_);
}

std::optional<std::string> Finals::why_unchecked(const Configuration& winner,
                                                 std::size_t problem) const {
  try {
    for (const Rule& rule : plan_.problems[problem].rules) {
      if (!rule.holds(winner)) return "it does not meet " + rule.description;
    }
    if (!plan_.fits_in(problem, plan_.memory_bytes() / 3)) return "the buffers are too large";
  } catch (const Error& error) {
    return error.what();
  }
  if (lineup_.estimates.time_ms(*context_.journal.find(winner), problem) >
      plan_.device.settings().longest_checked_run_ms)
    return "one run would take too long";
  return std::nullopt;
}

void Finals::plan_library_calls() {
  const auto require = [&](const Configuration& values, VerifyRequest request) {
    const Verification* made =
        context_.journal.find_verification(values, request.routine, plan_.provider.library());
    if (made == nullptr) library_calls_.emplace_back(values, std::move(request));
    return made;
  };
  for (const std::string& routine : plan_.routines)
    require(board_->leader->winner.values, {routine});
  if (!plan_.times_library || plan_.provider.library().empty()) return;
  std::size_t failures = 0;
  for (auto& [row, request] : library_timings(context_, *board_)) {
    const Verification* made = require(row, std::move(request));
    failures += made != nullptr && !made->failure.empty() ? 1 : 0;
  }
  if (failures >= kMostLibraryFailures) library_calls_.clear();
}

bool Finals::library_is_too_slow() const {
  return board_->verifying_timeouts >=
         std::min(kMostLibraryFailures, std::max<std::size_t>(lineup_.contenders.size(), 1));
}

bool Finals::needs_another_round() const {
  return board_->has_raced &&
         (!board_->leader || board_->has_lost_a_problem || has_new_witnesses_) &&
         !lineup_.contenders.empty() && rounds_ < kMostRounds && !library_is_too_slow();
}

void Finals::update() {
  read_journal();
  if (context_.dispatcher.running_orders() > 0 || !needs_another_round()) return;
  ++rounds_;
  disqualified_.insert(board_->failures.begin(), board_->failures.end());
  const AwkwardFindings findings(context_);
  invited_ = findings.right;
  const auto is_sound = [&](const Configuration& values) {
    return !disqualified_.contains(values) && findings.is_likely_right(values);
  };
  lineup_ = pick_lineup(context_, is_sound, invited_);
  board_.reset();
  read_journal();
}

bool Finals::is_done() const {
  if (context_.dispatcher.running_orders() > 0 || !board_->has_raced || needs_another_round())
    return false;
  return library_is_too_slow() || (pending_.checks.empty() && library_calls_.empty());
}

bool Finals::lacks_only_extras() const {
  const auto is_extra = [](const auto& call) { return !call.second.nearby.empty(); };
  return board_->has_raced && !needs_another_round() && pending_.checks.empty() &&
         !library_calls_.empty() && std::ranges::all_of(library_calls_, is_extra);
}

bool Finals::is_verifying() const {
  return !plan_.routines.empty() && board_->has_raced && pending_.checks.empty();
}

const Configuration* Finals::likely_winner() const {
  return board_->has_raced && board_->leader ? &board_->leader->winner.values : nullptr;
}

ByJobKind Finals::work_left() const {
  double races = 0;
  for (std::size_t i = 0; i < board_->races.size(); ++i)
    races += board_->races[i] || lineup_.entrants[i].empty() ? 0 : 1;
  return {0, races, static_cast<double>(library_calls_.size())};
}

bool Finals::dispatch() {
  // Long enough for as many runs of a short kernel as a race makes.
  constexpr double kRepeatSeconds = 0.03;
  read_journal();
  Dispatcher& dispatcher = context_.dispatcher;
  // The largest first, as it takes longest to set up.
  for (std::size_t i = plan_.problems.size(); i-- > 0;) {
    const NamedValues& sizes = plan_.problems[i].sizes;
    if (board_->races[i] || lineup_.entrants[i].empty() || dispatcher.is_running(work_name(sizes)))
      continue;
    // Where rows are many, each race has few entrants.
    const double share =
        context_.race_share * std::max(0.3, 1 / static_cast<double>(plan_.row_count));
    // A long search deserves a longer race. Time spent waiting for other tasks does not count.
    const double search_s = dispatcher.cost_s() / static_cast<double>(context_.workers);
    dispatcher.race(
        lineup_.entrants[i],
        {sizes, share * std::clamp(search_s / 100, plan_.device.settings().least_race_s, 5.0)});
    return true;
  }
  if (!board_->has_raced || needs_another_round() || library_is_too_slow()) return false;
  const auto own = std::span(plan_.problems).first(plan_.row_count);
  for (const auto& [sizes, candidates] : pending_.checks) {
    if (dispatcher.is_running(work_name(sizes))) continue;
    const bool repeats = std::ranges::count(own, sizes, &PlannedProblem::sizes) > 0;
    dispatcher.race(candidates, {sizes, repeats ? kRepeatSeconds : 0, true});
    return true;
  }
  // On a CPU, verifying is saved up, so it must not begin beside the checks.
  if (plan_.device.is_host && !pending_.checks.empty()) return false;
  for (const auto& [values, request] : library_calls_) {
    if (dispatcher.is_running(work_name(values, request.routine))) continue;
    dispatcher.verify(values, request, plan_.provider.library());
    return true;
  }
  return false;
}

}  // namespace hone
