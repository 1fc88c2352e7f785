#include "generator/defaults/default_choice.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "space/timing_model.hpp"

namespace hone {
namespace {

// The logarithm of a slowdown, in millionths. Whole numbers add up the same in any order.
using Loss = std::int64_t;
constexpr double kLossUnit = 1e-6;
// Means this close are tied, so that the last digits of a maths library decide nothing.
constexpr Loss kTiedLoss = 100;
// Added to each estimate when choosing.
constexpr Loss kEstimateLoss = 80'000;

constexpr std::size_t kMostModelledTimings = 96;
// Small groups can afford to estimate many candidates, and need to, as they share few timings.
constexpr std::size_t kEstimatesPerGroup = 1000;
constexpr std::size_t kLeastCandidates = 12;

Loss to_loss(double log_slowdown) {
  return std::llround(log_slowdown / kLossUnit);
}

}  // namespace

struct ConfigurationHash {
  std::size_t operator()(const Configuration& values) const {
    std::uint64_t hash = 0;
    for (const std::int64_t value : values)
      hash = hash * 1'000'003 + static_cast<std::uint64_t>(value);
    return static_cast<std::size_t>(hash);
  }
};

// A device's loss on what it did not time.
class LossEstimate {
 public:
  LossEstimate(const std::vector<Configuration>& configurations, const std::vector<double>& losses)
      : features_(
            dimensions_of(std::vector<std::string>(configurations[0].size()), configurations)),
        model_(features_) {
    for (const Configuration& values : configurations) model_.add(features_.of(values));
    fit_ = model_.fit(losses);
  }

  Loss of(const Configuration& values) const {
    return std::max<Loss>(0, std::llround(model_.predict(fit_, features_.of(values))));
  }

 private:
  Features features_;
  TimingModel model_;
  TimingModel::Fit fit_;
};

struct Voter {
  std::vector<std::pair<std::size_t, Loss>> losses;  // by configuration id
  std::vector<std::size_t> failed;
  Loss mean_loss = 0;
  std::unique_ptr<LossEstimate> estimate;

  std::optional<Loss> measured(std::size_t id) const {
    const auto found = std::ranges::lower_bound(losses, std::pair<std::size_t, Loss>(id, 0));
    if (found == losses.end() || found->first != id) return std::nullopt;
    return found->second;
  }
};

// One configuration's standing in a group.
struct Tally {
  std::size_t id = 0;
  std::size_t measured_on = 0;
  Loss measured = 0;
  Loss against_mean = 0;  // ranks candidates before anything is estimated
  bool failed = false;
};

struct DefaultChooser::State {
  std::unordered_map<Configuration, std::size_t, ConfigurationHash> ids;
  std::vector<const Configuration*> configurations;
  std::vector<Voter> voters;

  std::size_t id_of(const Configuration& values);
  std::vector<std::size_t> with_timings(std::vector<std::size_t> devices) const;
  std::vector<Tally> shortlist(const std::vector<std::size_t>& devices,
                               const Excluded& excluded) const;
  std::unique_ptr<LossEstimate> estimate_for(const Voter& voter) const;
  Loss total_loss(const std::vector<std::size_t>& devices, const Configuration& values);
};

std::size_t DefaultChooser::State::id_of(const Configuration& values) {
  const auto [place, is_new] = ids.try_emplace(values, configurations.size());
  if (is_new) configurations.push_back(&place->first);
  return place->second;
}

std::vector<std::size_t> DefaultChooser::State::with_timings(
    std::vector<std::size_t> devices) const {
  std::erase_if(devices, [&](std::size_t device) { return voters.at(device).losses.empty(); });
  return devices;
}

// The best of those that every device timed, and the most promising of the others.
std::vector<Tally> DefaultChooser::State::shortlist(const std::vector<std::size_t>& devices,
                                                    const Excluded& excluded) const {
  std::unordered_map<std::size_t, Tally> tallies;
  for (const std::size_t device : devices) {
    const Voter& voter = voters.at(device);
    for (const std::size_t id : voter.failed) tallies[id].failed = true;
    for (const auto& [id, loss] : voter.losses) {
      Tally& tally = tallies[id];
      tally.id = id;
      ++tally.measured_on;
      tally.measured += loss;
      tally.against_mean += loss - voter.mean_loss - kEstimateLoss;
    }
  }
  std::vector<Tally> ranked;
  for (const auto& [id, tally] : tallies) {
    if (!tally.failed) ranked.push_back(tally);
  }
  std::ranges::sort(ranked, [&](const Tally& a, const Tally& b) {
    return std::tie(a.against_mean, *configurations[a.id]) <
           std::tie(b.against_mean, *configurations[b.id]);
  });
  const std::size_t count = with_timings(devices).size();
  std::vector<Tally> kept;
  for (const Tally& tally : ranked) {
    const bool has_room = kept.size() < std::max(kLeastCandidates, kEstimatesPerGroup / count);
    if (!has_room && tally.measured_on < count) continue;
    if (excluded && excluded(*configurations[tally.id])) continue;
    kept.push_back(tally);
    if (!has_room) break;
  }
  return kept;
}

std::unique_ptr<LossEstimate> DefaultChooser::State::estimate_for(const Voter& voter) const {
  std::vector<std::pair<Loss, std::size_t>> ranked;
  Loss worst = to_loss(std::log(2.0));
  for (const auto& [id, loss] : voter.losses) {
    ranked.emplace_back(loss, id);
    worst = std::max(worst, loss);
  }
  // What lies near a failure may fail too.
  for (const std::size_t id : voter.failed) ranked.emplace_back(worst, id);
  std::ranges::sort(ranked, [&](const auto& a, const auto& b) {
    return std::tie(a.first, *configurations[a.second]) <
           std::tie(b.first, *configurations[b.second]);
  });
  const std::size_t count = std::min(ranked.size(), kMostModelledTimings);
  std::vector<Configuration> points;
  std::vector<double> losses;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [loss, id] = ranked[i * ranked.size() / count];
    points.push_back(*configurations[id]);
    losses.push_back(static_cast<double>(loss));
  }
  return std::make_unique<LossEstimate>(points, losses);
}

Loss DefaultChooser::State::total_loss(const std::vector<std::size_t>& devices,
                                       const Configuration& values) {
  const auto known = ids.find(values);
  Loss total = 0;
  for (const std::size_t device : devices) {
    Voter& voter = voters[device];
    const std::optional<Loss> loss =
        known == ids.end() ? std::nullopt : voter.measured(known->second);
    if (!loss && !voter.estimate) voter.estimate = estimate_for(voter);
    total += loss ? *loss : voter.estimate->of(values);
  }
  return total;
}

DefaultChooser::DefaultChooser() : state_(std::make_unique<State>()) {}
DefaultChooser::DefaultChooser(DefaultChooser&& other) noexcept = default;
DefaultChooser& DefaultChooser::operator=(DefaultChooser&& other) noexcept = default;
DefaultChooser::~DefaultChooser() = default;

std::size_t DefaultChooser::add(const DeviceTimings& timings) {
  const auto counts = [](double time_ms) { return time_ms > 0 && std::isfinite(time_ms); };
  double best_ms = std::numeric_limits<double>::infinity();
  for (const auto& [values, time_ms] : timings.time_ms) {
    if (counts(time_ms)) best_ms = std::min(best_ms, time_ms);
  }
  Voter voter;
  Loss total = 0;
  for (const auto& [values, time_ms] : timings.time_ms) {
    if (!counts(time_ms)) continue;
    voter.losses.emplace_back(state_->id_of(values),
                              to_loss(std::log(time_ms) - std::log(best_ms)));
    total += voter.losses.back().second;
  }
  if (!voter.losses.empty()) voter.mean_loss = total / std::ssize(voter.losses);
  std::ranges::sort(voter.losses);
  for (const Configuration& values : timings.failed) voter.failed.push_back(state_->id_of(values));
  state_->voters.push_back(std::move(voter));
  return state_->voters.size() - 1;
}

std::optional<DefaultChoice> DefaultChooser::choose(const std::vector<std::size_t>& devices,
                                                    const Excluded& excluded) const {
  const std::vector<std::size_t> timed = state_->with_timings(devices);
  const Loss tie = kTiedLoss * std::ssize(timed);
  std::vector<std::pair<Loss, Tally>> scored;
  Loss least = std::numeric_limits<Loss>::max();
  for (const Tally& tally : state_->shortlist(devices, excluded)) {
    const Loss doubt = kEstimateLoss * static_cast<Loss>(timed.size() - tally.measured_on);
    // No estimate is negative, so most candidates lose without any being made.
    if (tally.measured + doubt - tie > least) continue;
    scored.emplace_back(state_->total_loss(timed, *state_->configurations[tally.id]) + doubt,
                        tally);
    least = std::min(least, scored.back().first);
  }
  std::optional<DefaultChoice> choice;
  for (const auto& [score, tally] : scored) {
    const Configuration& values = *state_->configurations[tally.id];
    if (score - tie > least || (choice && choice->values < values)) continue;
    choice = {values, slowdown(timed, values), tally.measured_on};
  }
  return choice;
}

double DefaultChooser::slowdown(const std::vector<std::size_t>& devices,
                                const Configuration& values) const {
  const std::vector<std::size_t> timed = state_->with_timings(devices);
  if (timed.empty()) return 1;
  const auto total = static_cast<double>(state_->total_loss(timed, values));
  return std::exp(total * kLossUnit / static_cast<double>(timed.size()));
}

}  // namespace hone
