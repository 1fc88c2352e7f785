#include "tuner/tuning/finals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/clblast/routines/routine_check.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/outlook.hpp"

namespace hone {
namespace {

// The best at one size can be far behind at another, and a short kernel's best time may be luck.
constexpr double kFinalistLag = 2;
// When every finalist is disqualified, the next best get their turn, but not for ever.
constexpr int kMostRounds = 3;

const Measurement* find_in(const Race& race, const Configuration& values) {
  const auto found = std::ranges::find(race.measurements, values, &Measurement::values);
  return found == race.measurements.end() ? nullptr : &*found;
}

// The fastest are often one design in trivial variations, while another is better at other sizes.
// So half the places go first to the fastest that bring a new value of some parameter.
std::vector<Configuration> fast_and_varied(const std::vector<const Measurement*>& fastest,
                                           std::size_t count) {
  std::set<std::size_t> places;
  std::set<std::pair<std::size_t, std::int64_t>> values_seen;
  for (std::size_t place = 0; place < fastest.size() && places.size() < count; ++place) {
    const std::size_t seen_before = values_seen.size();
    const Configuration& values = fastest[place]->values;
    for (std::size_t i = 0; i < values.size(); ++i) values_seen.emplace(i, values[i]);
    if (2 * place <= count || values_seen.size() > seen_before) places.insert(place);
  }
  for (std::size_t place = 0; place < fastest.size() && places.size() < count; ++place)
    places.insert(place);
  std::vector<Configuration> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places) chosen.push_back(fastest[place]->values);
  return chosen;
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

Finals::Finals(TaskContext& context) : context_(context) {
  if (context.verifies)
    routines_ = routines_sharing(context.workload.family.name, context.workload.precision);
  const auto is_gemm = [](const std::string& routine) { return routine == "GEMM"; };
  if (context.options.gemm_only && std::ranges::any_of(routines_, is_gemm)) routines_ = {"GEMM"};
  pick_finalists();
}

void Finals::pick_finalists() {
  ++rounds_;
  std::vector<const Measurement*> fastest;
  Outlook outlook(context_);
  for (const Measurement& measurement : context_.journal.measurements()) {
    outlook.learn(measurement);
    if (measurement.ok() && !disqualified_.contains(measurement.values))
      fastest.push_back(&measurement);
  }
  const auto score_ms = [&](const Measurement* tried) { return outlook.score_ms(*tried); };
  std::ranges::stable_sort(fastest, {}, score_ms);

  // On the host every finalist costs a compile that nothing else can overlap.
  const std::size_t count = context_.device.is_host
                                ? std::clamp<std::size_t>(evaluations() / 8, 2, 8)
                                : std::clamp<std::size_t>(evaluations() / 3, 3, 28);
  const auto is_hazardous = [&](const Measurement* tried) {
    return context_.hazard_of(tried->values) != nullptr;
  };
  const auto hazardous = std::ranges::find_if(fastest, is_hazardous);
  const Measurement* tempting = hazardous == fastest.end() ? nullptr : *hazardous;
  std::erase_if(fastest, is_hazardous);
  finalists_.clear();
  if (!fastest.empty()) {
    const double slowest_ms = kFinalistLag * score_ms(fastest[0]);
    std::erase_if(fastest, [&](const Measurement* tried) { return score_ms(tried) > slowest_ms; });
    finalists_ = fast_and_varied(fastest, count);
    const auto admit = [&](const Measurement* tried) {
      if (tried == nullptr || !tried->ok() || disqualified_.contains(tried->values)) return;
      if (std::ranges::count(finalists_, tried->values) == 0) finalists_.push_back(tried->values);
    };
    // What has won on another device is often good at all sizes, though not the best at this one.
    std::erase_if(fastest, [&](const Measurement* tried) {
      return std::ranges::count(context_.starting_points, tried->values) == 0;
    });
    fastest.resize(std::min(fastest.size(), count / 3));
    std::ranges::for_each(fastest, admit);
    if (tempting != nullptr && score_ms(tempting) <= slowest_ms) admit(tempting);
    if (context_.baseline) admit(context_.journal.find(context_.baseline->values));
  }
  pick_sizes();
}

void Finals::pick_sizes() {
  sizes_.clear();
  if (finalists_.empty()) return;
  sizes_.push_back(context_.sizes);
  // Whoever names a size wants the winner for that size.
  if (context_.sizes_given) return;

  const Workload& workload = context_.workload;
  const double best_ms = context_.journal.find(finalists_[0])->time_ms;
  // A race on the host stops all compiling, and its reference is slow too.
  const double longest_ms = context_.device.is_host ? 5 : 60;
  for (const NamedValues& sizes : workload.family.race_sizes) {
    if (sizes != context_.sizes && best_ms * work_ratio(context_, sizes) <= longest_ms &&
        has_room_at(context_, sizes, 1) &&
        all_meet(finalists_, device_rules(workload, sizes, context_.device)))
      sizes_.push_back(sizes);
  }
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
    has_own_size = has_own_size || record->race.sizes == context_.sizes;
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
  for (const std::string& routine : routines_) {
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
    if (context_.hazard_of(finalist) == nullptr && !disqualification(finalist)) {
      standings.push_back(standing(finalist).value());
    }
  }
  if (standings.empty()) return std::nullopt;
  return choose_winner(standings, context_.incumbent());
}

std::vector<std::string> Finals::unverified_routines(const Configuration& values) const {
  std::vector<std::string> left = routines_;
  std::erase_if(left, [&](const std::string& routine) {
    return context_.journal.find_verification(values, routine, library_name(context_.workload)) !=
           nullptr;
  });
  return left;
}

bool Finals::is_done() {
  if (context_.dispatcher.running_orders() > 0 || races().size() < sizes_.size()) return false;
  if (const auto choice = leader()) return unverified_routines(choice->winner.values).empty();
  if (finalists_.empty() || rounds_ == kMostRounds) return true;
  for (const Configuration& finalist : finalists_) {
    if (const auto failure = disqualification(finalist)) disqualified_[finalist] = *failure;
  }
  pick_finalists();
  return false;
}

bool Finals::is_verifying() const {
  return !routines_.empty() && races().size() == sizes_.size();
}

bool Finals::dispatch() {
  Dispatcher& dispatcher = context_.dispatcher;
  // The largest first, as it takes longest to set up.
  for (std::size_t i = sizes_.size(); i-- > 0;) {
    if (context_.journal.find_race(sizes_[i], finalists_) != nullptr ||
        dispatcher.is_running(work_name(sizes_[i])))
      continue;
    // The host's rounds are long and noisy, and too few would let a slow row of today tie.
    const double least_s = context_.device.is_host ? 0.7 : 0.35;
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
  result.baseline = context_.baseline;
  if (result.baseline &&
      std::ranges::find(finalists_, result.baseline->values) != finalists_.end()) {
    if (const auto before = standing(result.baseline->values)) {
      result.baseline->speedup = before->score_ms / choice->winner.score_ms;
    }
  }
  if (unverified_routines(result.winner).empty()) {
    result.verified = routines_;
  } else {
    result.notes.emplace_back("the run ended before the library had verified the winner");
  }
  add_notes(choice->winner, result);
  return std::nullopt;
}

void Finals::add_notes(const Standing& winner, Result& result) const {
  for (const RaceRecord* record : races()) {
    if (!record->warning.empty()) {
      result.notes.push_back(record->warning);
      break;
    }
  }
  for (const Configuration& finalist : finalists_) {
    const std::string row = to_text(name_values(result.parameter_names, finalist));
    if (const auto failure = disqualification(finalist)) {
      result.notes.push_back(fmt::format("the finalist {} was rejected: {}", row, failure->detail));
    }
  }
  const Hazard* costliest = nullptr;
  double gain = 0;
  for (const Configuration& finalist : finalists_) {
    const Hazard* hazard = context_.hazard_of(finalist);
    const auto rival = hazard != nullptr ? standing(finalist) : std::nullopt;
    if (rival && winner.score_ms / rival->score_ms - 1 > gain) {
      gain = winner.score_ms / rival->score_ms - 1;
      costliest = hazard;
    }
  }
  if (costliest != nullptr) {
    result.notes.push_back(fmt::format(
        "safety cost {:.1f}% in speed: a faster configuration may not win, as {}{}", 100 * gain,
        costliest->why, !costliest->is_waivable ? "" : " (--gemm-only allows it)"));
  } else if (std::ranges::any_of(result.measurements, [&](const Measurement& tried) {
               return tried.ok() && context_.hazard_of(tried.values) != nullptr;
             })) {
    result.notes.emplace_back(
        "safety cost nothing: no configuration that breaks other routines was faster");
  }
  const Workload& workload = context_.workload;
  if (const Hazard* lifted =
          workload.family.find_hazard(workload.kernel_set, winner.values, workload.precision)) {
    result.notes.push_back("the winner is for callers of GEMM only, as " + lifted->why);
  }
}

}  // namespace hone
