#include "tuner/tuning/finals/finals.hpp"

#include <algorithm>

#include "tuner/tuning/finals/conclusion.hpp"

namespace hone {
namespace {

// When every finalist is disqualified, the next best get their turn, but not for ever.
constexpr int kMostRounds = 3;
constexpr std::size_t kMostVerifyingTimeouts = 3;

}  // namespace

Finals::Finals(TaskContext& context) : context_(context) {
  start_round();
}

void Finals::start_round() {
  ++rounds_;
  lineup_ = pick_lineup(context_, disqualified_);
  board_.reset();
  read_journal();
}

void Finals::read_journal() {
  if (board_ && outcomes_ == context_.journal.outcome_count()) return;
  outcomes_ = context_.journal.outcome_count();
  board_.emplace(context_, lineup_);
  confirmations_ = {};
  unverified_.clear();
  if (!board_->leader) return;
  confirmations_ = confirmations_of(context_, lineup_, *board_);
  for (const std::string& routine : context_.plan.routines) {
    if (context_.journal.find_verification(board_->leader->winner.values, routine,
                                           library_name(context_.workload)) == nullptr) {
      unverified_.push_back(routine);
    }
  }
}

bool Finals::library_is_too_slow() const {
  return board_->verifying_timeouts >=
         std::min(kMostVerifyingTimeouts, std::max<std::size_t>(lineup_.contenders.size(), 1));
}

bool Finals::needs_another_round() const {
  return board_->has_raced && (!board_->leader || board_->has_lost_a_problem) &&
         !lineup_.contenders.empty() && rounds_ < kMostRounds && !library_is_too_slow();
}

void Finals::update() {
  read_journal();
  if (context_.dispatcher.running_orders() > 0 || !needs_another_round()) return;
  disqualified_.insert(board_->failures.begin(), board_->failures.end());
  start_round();
}

bool Finals::is_done() const {
  if (context_.dispatcher.running_orders() > 0 || !board_->has_raced || needs_another_round())
    return false;
  return library_is_too_slow() || (confirmations_.pending.empty() && unverified_.empty());
}

bool Finals::is_verifying() const {
  return !context_.plan.routines.empty() && board_->has_raced && confirmations_.pending.empty();
}

const Configuration* Finals::likely_winner() const {
  return board_->has_raced && board_->leader ? &board_->leader->winner.values : nullptr;
}

ByJobKind Finals::work_left() const {
  const auto races = std::ranges::count(board_->races, true, std::logical_not());
  return {0, static_cast<double>(races), static_cast<double>(unverified_.size())};
}

bool Finals::dispatch() {
  read_journal();
  Dispatcher& dispatcher = context_.dispatcher;
  const auto is_free = [&](const NamedValues& sizes) {
    return !dispatcher.is_running(work_name(sizes));
  };
  // The largest first, as it takes longest to set up.
  for (std::size_t i = lineup_.heats.size(); i-- > 0;) {
    const Heat& heat = lineup_.heats[i];
    if (board_->races[i] || heat.entrants.empty() || !is_free(heat.sizes)) continue;
    // The heats of a list are many, and each has few entrants.
    const double share = context_.race_share * (context_.plan.problems.empty() ? 1 : 0.3);
    // A long search deserves a longer race. Time spent waiting for other tasks does not count.
    const double search_s = dispatcher.cost_s() / static_cast<double>(context_.workers);
    dispatcher.race(
        heat.entrants,
        {heat.sizes,
         share * std::clamp(search_s / 100, context_.plan.device.settings().least_race_s, 5.0)});
    return true;
  }
  if (!board_->has_raced || needs_another_round() || library_is_too_slow()) return false;
  for (std::size_t i = confirmations_.pending.size(); i-- > 0;) {
    const Confirmations::Check& check = confirmations_.pending[i];
    if (!is_free(check.request.sizes)) continue;
    dispatcher.race(check.winners, check.request);
    return true;
  }
  // On a CPU, verifying is saved up, so it must not begin beside the checks.
  if (context_.plan.device.is_host && !confirmations_.pending.empty()) return false;
  for (const std::string& routine : unverified_) {
    if (dispatcher.is_running(work_name(board_->leader->winner.values, routine))) continue;
    dispatcher.verify(board_->leader->winner.values, routine);
    return true;
  }
  return false;
}

std::optional<std::string> Finals::conclude(Result& result) {
  read_journal();
  Failures failures = disqualified_;
  failures.insert(board_->failures.begin(), board_->failures.end());
  fill_in_measurements(context_, failures, result);
  if (library_is_too_slow())
    return "the library does not compile its routines in time; try a longer --compile-timeout, or "
           "--no-verify";
  if (!board_->leader) return why_none_worked(result.measurements);
  if (auto why = fill_in_winners(context_, lineup_, *board_, result)) return why;

  result.notes.insert(result.notes.end(), confirmations_.notes.begin(), confirmations_.notes.end());
  if (!board_->has_raced || !confirmations_.pending.empty()) {
    result.notes.emplace_back(
        "the run ended before the winner had been checked again at every size");
  }
  if (unverified_.empty()) {
    result.verified = context_.plan.routines;
  } else {
    result.notes.emplace_back("the run ended before the library had verified the winner");
  }
  return std::nullopt;
}

}  // namespace hone
