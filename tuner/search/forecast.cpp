#include "tuner/search/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

namespace hone {
namespace {

// The model's cost grows with the cube of its points, so it keeps the fastest trials, the latest,
// and a sample of the others.
constexpr std::size_t kMostModelled = 240;
constexpr std::size_t kFastestModelled = 64;
constexpr std::size_t kLatestModelled = 48;
// Past this many points the weights move little from round to round, and steps are dear.
constexpr std::size_t kFewPoints = 100;

// The model understates its doubt, as it is fitted to the very points that it chose.
constexpr double kExploration = 1.4;

// Larger tiles and options that are switched on are more often faster than not. So each parameter
// is first taken to add this many deviations of the merits along its list. Trials overrule that.
constexpr double kLean = 0.5;
constexpr double kTrialsToHalveLean = 40;

// Cheaper candidates are preferred, but less than in proportion, as the winner may be a dear one.
constexpr double kCostExponent = 0.5;
constexpr double kLeastCostS = 0.05;

std::set<std::size_t> choose_modelled(const Trials& trials, Random& random) {
  const std::vector<std::size_t> fastest = trials.fastest(kFastestModelled);
  std::set<std::size_t> chosen(fastest.begin(), fastest.end());
  const std::size_t latest = trials.size() <= kMostModelled ? trials.size() : kLatestModelled;
  for (std::size_t index = trials.size() - latest; index < trials.size(); ++index)
    chosen.insert(index);
  while (chosen.size() < std::min(kMostModelled, trials.size()))
    chosen.insert(random.below(trials.size()));
  return chosen;
}

double deviation_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

double expected_improvement(double lead, double spread) {
  const double z = lead / spread;
  const double below = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return spread * (z * below + density);
}

// What will more likely fail than work goes last. Speed often rises right up to a limit, so the
// region beyond it would else look promising for ever.
double failure_discount(double chance) {
  const double works = std::clamp(1 - chance, 0.01, 1.0);
  return works * works * (works < 0.5 ? 1e-9 : 1);
}

}  // namespace

Forecast::Forecast(const std::vector<Dimension>& dimensions)
    : features_(dimensions), model_(features_) {}

void Forecast::rebuild(const Trials& trials, Random& random) {
  model_.clear();
  modelled_.clear();
  const std::set<std::size_t> chosen = choose_modelled(trials, random);
  // What is unknown goes last, so that it is guessed from all that is known.
  for (const std::size_t index : chosen) {
    if (trials[index].time_ms()) add(trials, index);
  }
  const std::vector<double> values = merits(trials);
  lean_ =
      kLean * deviation_of(values) / (1 + static_cast<double>(trials.size()) / kTrialsToHalveLean);
  model_.learn(without_lean(values), modelled_.size() < kFewPoints ? 4 : 2);
  for (const std::size_t index : chosen) {
    if (trials[index].outcome && !trials[index].time_ms()) add(trials, index);
  }
  for (const std::size_t index : chosen) {
    if (!trials[index].outcome) add(trials, index);
  }
  trials_seen_ = trials.size();
  update(trials);
}

void Forecast::add(const Trials& trials, std::size_t index) {
  model_.add(features_.of(trials[index].values));
  modelled_.push_back(index);
}

// The root of the speed against the best, with the slowest fifth alike: just how bad the bad ones
// are should not shape the model. A failure says nothing of speed, and the best often lie beside
// one.
std::vector<double> Forecast::merits(const Trials& trials) const {
  std::vector<double> times;
  for (const std::size_t index : modelled_) {
    if (const std::optional<double> time_ms = trials[index].time_ms()) times.push_back(*time_ms);
  }
  std::ranges::sort(times);
  const double best_ms = std::max(times[0], std::numeric_limits<double>::min());
  const double slow_ms = std::max(times[times.size() * 4 / 5], best_ms);
  std::vector<double> values;
  for (const std::size_t index : modelled_) {
    const std::optional<double> time_ms = trials[index].time_ms();
    values.push_back(time_ms ? std::sqrt(best_ms / std::clamp(*time_ms, best_ms, slow_ms))
                             : kUnknownValue);
  }
  return values;
}

double Forecast::lean_at(std::size_t point) const {
  return lean_ * features_.bulk_of(model_.points().at(point));
}

std::vector<double> Forecast::without_lean(std::vector<double> merits) const {
  for (std::size_t i = 0; i < merits.size(); ++i) merits[i] -= lean_at(i);
  return merits;
}

Forecast::Quantity Forecast::quantity_of(const std::vector<double>& values) const {
  const auto differs = [&](double value) { return !std::isnan(value) && value != values[0]; };
  if (std::ranges::none_of(values, differs)) return {{}, values[0]};
  const double level = model_.level_of(values);
  return {model_.residuals(values, level), level};
}

void Forecast::update(const Trials& trials) {
  for (; trials_seen_ < trials.size(); ++trials_seen_) add(trials, trials_seen_);
  std::vector<double> failures;
  std::vector<double> log_costs;
  for (const std::size_t index : modelled_) {
    const std::optional<Observation>& outcome = trials[index].outcome;
    failures.push_back(!outcome ? kUnknownValue : outcome->time_ms ? 0 : 1);
    log_costs.push_back(outcome ? std::log(std::max(outcome->cost_s, kLeastCostS)) : kUnknownValue);
  }
  failure_ = quantity_of(failures);
  log_cost_ = quantity_of(log_costs);

  const std::vector<double> values = without_lean(merits(trials));
  merit_ = quantity_of(values);
  const std::vector<double>& residuals = merit_.residuals;
  const auto known = std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
  const double squares =
      std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 1e-12);
  merit_spread_ = kExploration * std::sqrt(squares / static_cast<double>(known));

  // A pending trial is believed to turn out as expected, which sends the next one elsewhere.
  merit_to_beat_ = merit_.level;
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (failures[i] == 1) continue;
    const std::vector<double>& row = model_.factor_row(i);
    const double expected =
        std::inner_product(row.begin(), row.end(), residuals.begin(), merit_.level + lean_at(i));
    merit_to_beat_ = std::max(merit_to_beat_, expected);
  }
}

std::vector<float> Forecast::worth(CandidateBlock& block, double slowdown) const {
  const double to_beat = merit_to_beat_ / std::sqrt(slowdown);
  block.follow(model_);
  std::vector<float> worths = block.means(merit_.residuals, merit_.level);
  const std::vector<float> failures = block.means(failure_.residuals, failure_.level);
  const std::vector<float> log_costs = block.means(log_cost_.residuals, 0);
  for (std::size_t i = 0; i < worths.size(); ++i) {
    const double spread = merit_spread_ * std::sqrt(std::max(block.uncertainties()[i], 1e-6F));
    const double lead = worths[i] + lean_ * block.bulks()[i] - to_beat;
    worths[i] =
        static_cast<float>(expected_improvement(lead, spread) * failure_discount(failures[i]) *
                           std::exp(-kCostExponent * log_costs[i]));
  }
  return worths;
}

}  // namespace hone
