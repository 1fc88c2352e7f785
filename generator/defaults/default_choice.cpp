#include "generator/defaults/default_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "space/timing_model.hpp"

namespace hone {
namespace {

constexpr double kLossUnit = 1e-6;
// Means this close are tied, so that the last digits of a maths library decide nothing.
constexpr Loss kTiedLoss = 100;
// Added to each estimate when choosing.
constexpr Loss kEstimateLoss = 80'000;

// Estimates follow a device's fast configurations better when the slowest are not told apart.
constexpr double kShareToldApart = 0.8;
constexpr std::size_t kMostModelledTimings = 256;
constexpr std::size_t kMostModelledAmongMany = 96;
constexpr std::size_t kManyDevices = 32;
// Small groups can afford to estimate many candidates, and need to, as they share few timings.
constexpr std::size_t kEstimatesPerGroup = 1000;
constexpr std::size_t kLeastCandidates = 12;

// A shortlist takes nothing that is twice as slow as the best on every device.
constexpr Loss kHopelessLoss = 700'000;
// While a row gains this much for the mean device, that decides. After that, rows should differ,
// and one more parameter that does is worth this loss.
constexpr Loss kLeastGain = 3'000;
constexpr Loss kWorthOfDifference = 70'000;

Loss to_loss(double log_slowdown) {
  return std::llround(log_slowdown / kLossUnit);
}

// A whole number, for the same reason as a loss.
Loss weight_of(const Vote& vote) {
  return std::llround(vote.weight * 1000);
}

}  // namespace

// One configuration's standing in a group. The sums are weighted.
struct DefaultChooser::Tally {
  std::size_t id = 0;
  std::size_t measured_on = 0;
  Loss measured_weight = 0;
  Loss measured = 0;
  Loss against_mean = 0;  // ranks candidates before anything is estimated
  bool failed = false;
};

std::size_t DefaultChooser::Hash::operator()(const Configuration& values) const {
  std::uint64_t hash = 0;
  for (const std::int64_t value : values)
    hash = hash * 1'000'003 + static_cast<std::uint64_t>(value);
  return static_cast<std::size_t>(hash);
}

std::size_t DefaultChooser::id_of(const Configuration& values) {
  const auto [place, is_new] = ids_.try_emplace(values, configurations_.size());
  if (is_new) configurations_.push_back(&place->first);
  return place->second;
}

Votes DefaultChooser::with_timings(Votes votes) const {
  std::erase_if(votes, [&](const Vote& vote) {
    return voters_.at(vote.device).losses.empty() || weight_of(vote) == 0;
  });
  return votes;
}

std::vector<DefaultChooser::Tally> DefaultChooser::tally(const Votes& votes) const {
  std::vector<Tally> tallies(configurations_.size());
  for (const Vote& vote : votes) {
    const Voter& voter = voters_.at(vote.device);
    const Loss weight = weight_of(vote);
    for (const std::size_t id : voter.failed) tallies[id].failed = true;
    if (weight == 0) continue;
    for (const auto& [id, loss] : voter.losses) {
      Tally& one = tallies[id];
      one.id = id;
      ++one.measured_on;
      one.measured_weight += weight;
      one.measured += weight * loss;
      one.against_mean += weight * (loss - voter.mean_loss - kEstimateLoss);
    }
  }
  std::erase_if(tallies, [](const Tally& one) { return one.failed || one.measured_on == 0; });
  return tallies;
}

// The best of those that every device timed, and the most promising of the others.
std::vector<DefaultChooser::Tally> DefaultChooser::promising(const Votes& votes,
                                                             const Excluded& excluded) const {
  std::vector<Tally> ranked = tally(votes);
  std::ranges::sort(ranked, [&](const Tally& a, const Tally& b) {
    return std::tie(a.against_mean, *configurations_[a.id]) <
           std::tie(b.against_mean, *configurations_[b.id]);
  });
  const std::size_t count = with_timings(votes).size();
  std::vector<Tally> kept;
  for (const Tally& one : ranked) {
    const bool has_room = kept.size() < std::max(kLeastCandidates, kEstimatesPerGroup / count);
    if (!has_room && one.measured_on < count) continue;
    if (excluded(*configurations_[one.id])) continue;
    kept.push_back(one);
    if (!has_room) break;
  }
  return kept;
}

DefaultChooser::Estimate DefaultChooser::estimate_for(const Voter& voter) const {
  std::vector<std::pair<Loss, std::size_t>> ranked;
  ranked.reserve(voter.losses.size() + voter.failed.size());
  for (const auto& [id, loss] : voter.losses) ranked.emplace_back(loss, id);
  std::ranges::sort(ranked);
  const auto last =
      static_cast<std::size_t>(kShareToldApart * static_cast<double>(ranked.size() - 1));
  const Loss worst = std::max(ranked[last].first, to_loss(std::log(2.0)));
  // What lies near a failure may fail too.
  for (const std::size_t id : voter.failed) ranked.emplace_back(worst, id);
  std::ranges::sort(ranked, [&](const auto& a, const auto& b) {
    return std::tie(a.first, *configurations_[a.second]) <
           std::tie(b.first, *configurations_[b.second]);
  });
  const std::size_t count = std::min(
      ranked.size(), device_count_ > kManyDevices ? kMostModelledAmongMany : kMostModelledTimings);
  std::vector<Configuration> points;
  std::vector<double> losses;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [loss, id] = ranked[i * ranked.size() / count];
    points.push_back(*configurations_[id]);
    losses.push_back(static_cast<double>(std::min(loss, worst)));
  }
  const Features features(dimensions_of(std::vector<std::string>(points[0].size()), points));
  TimingModel model(features);
  for (const Configuration& values : points) model.add(features.of(values));
  return [features, model, fit = model.fit(losses)](const Configuration& values) {
    return std::llround(model.predict(fit, features.of(values)));
  };
}

Loss DefaultChooser::total_loss(const Votes& votes, const Configuration& values,
                                Loss least_estimate) {
  const std::size_t id = id_of(values);
  Loss total = 0;
  for (const Vote& vote : votes) {
    Voter& voter = voters_[vote.device];
    const auto timed = std::ranges::lower_bound(voter.losses, std::pair(id, Loss{0}));
    const bool is_timed = timed != voter.losses.end() && timed->first == id;
    if (!is_timed && !voter.estimate) voter.estimate = estimate_for(voter);
    const Loss loss = is_timed ? timed->second : std::max(least_estimate, voter.estimate(values));
    total += weight_of(vote) * loss;
  }
  return total;
}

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
    voter.losses.emplace_back(id_of(values), to_loss(std::log(time_ms) - std::log(best_ms)));
    total += voter.losses.back().second;
  }
  if (!voter.losses.empty()) voter.mean_loss = total / std::ssize(voter.losses);
  std::ranges::sort(voter.losses);
  for (const Configuration& values : timings.failed) voter.failed.push_back(id_of(values));
  voters_.push_back(std::move(voter));
  return voters_.size() - 1;
}

std::vector<const Configuration*> DefaultChooser::candidates(const Votes& votes) const {
  std::vector<const Configuration*> all;
  for (const Tally& one : tally(votes)) all.push_back(configurations_[one.id]);
  return all;
}

std::optional<Configuration> DefaultChooser::choose(const Votes& votes, const Excluded& excluded) {
  const Votes timed = with_timings(votes);
  Loss weight = 0;
  for (const Vote& vote : timed) weight += weight_of(vote);
  const Loss tie = kTiedLoss * weight;
  const std::vector<Tally> allowed = promising(votes, excluded);
  // Where all fast configurations are excluded, a model that has learnt from them flatters the
  // rest. So no estimate beats the best that was measured of those.
  Loss least_estimate = std::numeric_limits<Loss>::max();
  for (const Tally& one : allowed)
    least_estimate = std::min(least_estimate, one.measured / one.measured_weight);
  std::vector<std::pair<Loss, const Configuration*>> scored;
  Loss least = std::numeric_limits<Loss>::max();
  for (const Tally& one : allowed) {
    const Loss doubt = kEstimateLoss * (weight - one.measured_weight);
    // No estimate is negative, so most candidates lose without any being made.
    if (one.measured + doubt - tie > least) continue;
    const Configuration* values = configurations_[one.id];
    scored.emplace_back(total_loss(timed, *values, least_estimate) + doubt, values);
    least = std::min(least, scored.back().first);
  }
  std::optional<Configuration> choice;
  for (const auto& [score, values] : scored) {
    if (score - tie <= least && (!choice || *values < *choice)) choice = *values;
  }
  return choice;
}

std::vector<Configuration> DefaultChooser::shortlist(const Votes& votes, const Configuration& first,
                                                     std::size_t count,
                                                     const Excluded& excluded) const {
  struct Candidate {
    const Configuration* values = nullptr;
    std::vector<std::pair<std::size_t, Loss>> losses;  // by the place of the device in `timed`
    Loss least = 0;
    Loss unlike = INT64_MAX;  // parameters in which the likest chosen differs
  };
  const Votes timed = with_timings(votes);
  std::map<std::size_t, Candidate> candidates;
  for (const Tally& one : tally(votes))
    candidates[one.id] = {configurations_[one.id], {}, kHopelessLoss};
  std::vector<Loss> served(timed.size(), kHopelessLoss);  // each device's least loss so far
  for (std::size_t i = 0; i < timed.size(); ++i) {
    for (const auto& [id, loss] : voters_[timed[i].device].losses) {
      if (*configurations_[id] == first) served[i] = std::min(loss, kHopelessLoss);
      const auto one = loss < kHopelessLoss ? candidates.find(id) : candidates.end();
      if (one == candidates.end()) continue;
      one->second.losses.emplace_back(i, loss);
      one->second.least = std::min(one->second.least, loss);
    }
  }
  std::erase_if(candidates, [&](const auto& one) {
    return one.second.losses.empty() || excluded(*one.second.values);
  });
  std::vector<Configuration> rows = {first};
  while (rows.size() < count) {
    const Candidate* best = nullptr;
    std::pair<Loss, Loss> best_worth;
    for (auto& [id, one] : candidates) {
      one.unlike = std::min(one.unlike, std::inner_product(rows.back().begin(), rows.back().end(),
                                                           one.values->begin(), Loss{0},
                                                           std::plus(), std::not_equal_to()));
      if (one.unlike == 0) continue;
      Loss gain = 0;
      for (const auto& [device, loss] : one.losses)
        gain += std::max<Loss>(0, served[device] - loss);
      const std::pair worth(std::max(gain, kLeastGain * std::ssize(timed)),
                            one.unlike * kWorthOfDifference - one.least);
      if (best == nullptr || std::tie(worth, *best->values) > std::tie(best_worth, *one.values)) {
        best = &one;
        best_worth = worth;
      }
    }
    if (best == nullptr) break;
    for (const auto& [device, loss] : best->losses) served[device] = std::min(served[device], loss);
    rows.push_back(*best->values);
  }
  return rows;
}

double DefaultChooser::slowdown(const Votes& votes, const Configuration& values) {
  const Votes timed = with_timings(votes);
  if (timed.empty()) return 1;
  double weight = 0;
  for (const Vote& vote : timed) weight += static_cast<double>(weight_of(vote));
  return std::exp(static_cast<double>(total_loss(timed, values)) * kLossUnit / weight);
}

}  // namespace hone
