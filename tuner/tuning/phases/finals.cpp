#include "tuner/tuning/phases/finals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/tuning/phases/finalists.hpp"
#include "tuner/tuning/phases/notes.hpp"

namespace hone {
namespace {

// When every finalist is disqualified, the next best get their turn, but not for ever.
constexpr int kMostRounds = 3;

const Measurement* find_in(const Race& race, const Configuration& values) {
  const auto found = std::ranges::find(race.measurements, values, &Measurement::values);
  return found == race.measurements.end() ? nullptr : &*found;
}

}  // namespace

Finals::Finals(TaskContext& context) : context_(context) {
  start_round();
}

void Finals::start_round() {
  ++rounds_;
  finalists_ = pick_finalists(context_, disqualified_);
  sizes_ = pick_race_sizes(context_, finalists_);
}

std::vector<const RaceRecord*> Finals::races() const {
  std::vector<const RaceRecord*> held;
  for (const NamedValues& sizes : sizes_) {
    if (const RaceRecord* record = context_.journal.find_race(sizes, finalists_))
      held.push_back(record);
  }
  return held;
}

std::optional<Standing> Finals::standing(const Configuration& values) const {
  std::vector<const Measurement*> times;
  bool has_own_size = false;
  for (const RaceRecord* record : races()) {
    const Measurement* raced = find_in(record->race, values);
    if (raced == nullptr) continue;
    if (!raced->ok()) return std::nullopt;
    times.push_back(raced);
    has_own_size = has_own_size || record->race.sizes == context_.plan.sizes;
  }
  if (!has_own_size) times.push_back(context_.journal.find(values));
  return standing_of(values, times);
}

std::optional<Measurement> Finals::disqualification(const Configuration& values) const {
  const Measurement& screened = *context_.journal.find(values);
  const auto failure = [&](Status status, const std::string& detail) {
    return Measurement{values, status, 0, 0, 0, {}, detail, screened.cost_s, screened.at_s};
  };
  for (const RaceRecord* record : races()) {
    const Measurement* raced = find_in(record->race, values);
    if (raced != nullptr && !raced->ok()) {
      return failure(raced->status,
                     fmt::format("at {}: {}", to_text(record->race.sizes), raced->detail));
    }
  }
  for (const std::string& routine : context_.plan.routines) {
    const Verification* verified =
        context_.journal.find_verification(values, routine, library_name(context_.workload));
    if (verified != nullptr && !verified->failure.empty())
      return failure(Status::kWrongInLibrary, verified->failure);
  }
  return std::nullopt;
}

std::optional<Choice> Finals::leader() const {
  std::vector<Standing> standings;
  for (const Configuration& finalist : finalists_) {
    if (context_.plan.hazard_of(finalist) == nullptr && !disqualification(finalist)) {
      standings.push_back(standing(finalist).value());
    }
  }
  if (standings.empty()) return std::nullopt;
  return choose_winner(standings, context_.plan.incumbent());
}

std::vector<std::string> Finals::unverified_routines(const Configuration& values) const {
  std::vector<std::string> left = context_.plan.routines;
  std::erase_if(left, [&](const std::string& routine) {
    return context_.journal.find_verification(values, routine, library_name(context_.workload)) !=
           nullptr;
  });
  return left;
}

bool Finals::has_raced() const {
  return context_.dispatcher.running_orders() == 0 && races().size() == sizes_.size();
}

void Finals::update() {
  if (!has_raced() || leader() || finalists_.empty() || rounds_ == kMostRounds) return;
  for (const Configuration& finalist : finalists_) {
    if (const auto failure = disqualification(finalist)) disqualified_[finalist] = *failure;
  }
  start_round();
}

bool Finals::is_done() const {
  if (!has_raced()) return false;
  if (const auto choice = leader()) return unverified_routines(choice->winner.values).empty();
  return finalists_.empty() || rounds_ == kMostRounds;
}

bool Finals::is_verifying() const {
  return !context_.plan.routines.empty() && races().size() == sizes_.size();
}

bool Finals::dispatch() {
  Dispatcher& dispatcher = context_.dispatcher;
  // The largest first, as it takes longest to set up.
  for (std::size_t i = sizes_.size(); i-- > 0;) {
    if (context_.journal.find_race(sizes_[i], finalists_) != nullptr ||
        dispatcher.is_running(work_name(sizes_[i])))
      continue;
    const double least_s = context_.plan.device.settings().least_race_s;
    dispatcher.race(finalists_, sizes_[i], std::clamp(dispatcher.seconds() / 100, least_s, 5.0));
    return true;
  }
  if (races().size() < sizes_.size()) return false;
  const auto choice = leader();
  if (!choice) return false;
  for (const std::string& routine : unverified_routines(choice->winner.values)) {
    if (dispatcher.is_running(work_name(choice->winner.values, routine))) continue;
    dispatcher.verify(choice->winner.values, routine);
    return true;
  }
  return false;
}

std::optional<std::string> Finals::conclude(Result& result) {
  result.measurements = context_.journal.measurements();
  for (Measurement& measurement : result.measurements) {
    if (const auto earlier = disqualified_.find(measurement.values);
        earlier != disqualified_.end()) {
      measurement = earlier->second;
    } else if (std::ranges::find(finalists_, measurement.values) != finalists_.end()) {
      measurement = disqualification(measurement.values).value_or(measurement);
    }
  }
  const auto choice = leader();
  if (!choice) return why_none_worked(result.measurements);

  result.winner = choice->winner.values;
  result.ties = choice->ties;
  for (const RaceRecord* record : races()) {
    if (!record->race.measurements.empty()) result.races.push_back(record->race);
  }
  result.baseline = context_.plan.baseline;
  if (result.baseline &&
      std::ranges::find(finalists_, result.baseline->values) != finalists_.end()) {
    if (const auto before = standing(result.baseline->values)) {
      result.baseline->speedup = before->score_ms / choice->winner.score_ms;
    }
  }
  if (unverified_routines(result.winner).empty()) {
    result.verified = context_.plan.routines;
  } else {
    result.notes.emplace_back("the run ended before the library had verified the winner");
  }
  std::vector<FinalistOutcome> outcomes;
  outcomes.reserve(finalists_.size());
  for (const Configuration& finalist : finalists_) {
    outcomes.push_back({finalist, standing(finalist), disqualification(finalist)});
  }
  add_race_notes(context_.plan, races(), outcomes, result);
  return std::nullopt;
}

}  // namespace hone
