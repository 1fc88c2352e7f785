#include "tuner/measure/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hone {
namespace {

Measurement summary_of(const std::vector<double>& samples_ms) {
  Measurement measurement;
  summarise(samples_ms, measurement);
  return measurement;
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

void summarise(const std::vector<double>& samples_ms, Measurement& measurement) {
  constexpr double kDeviationToSigma = 1.4826;
  measurement.time_ms = median(samples_ms);
  std::vector<double> deviations = samples_ms;
  for (double& sample : deviations) sample = std::abs(sample - measurement.time_ms);
  measurement.spread = kDeviationToSigma * median(deviations) / measurement.time_ms;
  measurement.samples = std::ssize(samples_ms);
}

double relative_error(const Measurement& measurement) {
  constexpr double kMedianOverMean = 1.2533;
  // One or two samples show no spread, which is not the same as having none.
  constexpr double kUnknownSpread = 0.03;
  const double spread =
      measurement.samples < 3 ? std::max(measurement.spread, kUnknownSpread) : measurement.spread;
  return kMedianOverMean * spread / std::sqrt(static_cast<double>(measurement.samples));
}

Burst burst_for(double run_ms, const BurstRule& rule) {
  if (run_ms <= 0) return {1, 1};
  const auto runs_in = [&](double milliseconds, double least, double most) {
    return static_cast<std::size_t>(std::clamp(std::floor(milliseconds / run_ms), least, most));
  };
  return {runs_in(rule.warm_up_ms, run_ms < rule.warms_up_below_ms ? 1 : 0, rule.most_warm_ups),
          runs_in(rule.counted_ms, 1, rule.most_counted)};
}

bool is_hopeless(double first_ms, double best_ms, const Settings& settings) {
  return best_ms > 0 && first_ms > std::max(4 * best_ms, settings.least_hopeless_ms);
}

bool screened_enough(const std::vector<double>& samples_ms, double best_ms,
                     const Settings& settings) {
  constexpr double kPatienceMs = 60;
  if (samples_ms.empty()) return false;
  const Measurement so_far = summary_of(samples_ms);
  const double spent_ms = std::accumulate(samples_ms.begin(), samples_ms.end(), 0.0);
  if (spent_ms > kPatienceMs || samples_ms.size() >= settings.most_screening_samples) return true;
  if (samples_ms.size() < 3) return false;
  const double error = relative_error(so_far);
  return error < 0.01 || (best_ms > 0 && so_far.time_ms * (1 - 3 * error) > 1.1 * best_ms);
}

bool has_lost_the_race(const std::vector<double>& samples_ms, double best_ms,
                       const Settings& settings) {
  if (samples_ms.size() < settings.least_rounds_to_lose) return false;
  const Measurement so_far = summary_of(samples_ms);
  return so_far.time_ms * (1 - 3 * relative_error(so_far)) > 1.3 * best_ms;
}

bool raced_enough(const std::vector<std::vector<double>>& samples_ms, double elapsed_s,
                  double allowance_s) {
  constexpr std::size_t kMostRounds = 60;
  // A short kernel's time differs by this much from one process to the next in any case.
  constexpr double kErrorToReach = 0.005;
  const std::size_t rounds = samples_ms.at(0).size();
  if (rounds >= kMostRounds || (rounds >= 3 && elapsed_s > allowance_s)) return true;
  if (rounds < 6) return false;
  std::vector<Measurement> finalists(samples_ms.size());
  std::transform(samples_ms.begin(), samples_ms.end(), finalists.begin(), summary_of);
  const double best_ms = std::ranges::min(finalists, {}, &Measurement::time_ms).time_ms;
  return std::all_of(finalists.begin(), finalists.end(), [&](const Measurement& finalist) {
    const double error = relative_error(finalist);
    return error < kErrorToReach || finalist.time_ms * (1 - 3 * error) > 1.1 * best_ms;
  });
}

std::optional<std::string> disturbance(const std::vector<std::vector<double>>& samples_ms) {
  // The shortest kernels vary with the pace at which the host launches them, on a quiet device too.
  constexpr double kShortestTellingMs = 0.02;
  // On an idle H200, times drift by up to a quarter. That does no harm, as the entrants take turns.
  constexpr double kMostUsualDrift = 0.3;
  // The first round is left out, as it warms the device up.
  const auto third = (std::ssize(samples_ms.at(0)) - 1) / 3;
  if (third < 2 || median(samples_ms[0]) < kShortestTellingMs) return std::nullopt;
  std::vector<double> spreads;
  std::vector<double> drifts;
  for (const std::vector<double>& samples : samples_ms) {
    // From one round to the next, so that a drift does not pass for noise.
    std::vector<double> steps;
    for (std::size_t i = 2; i < samples.size(); ++i)
      steps.push_back(std::abs(samples[i] / samples[i - 1] - 1));
    spreads.push_back(median(steps));
    drifts.push_back(median({samples.end() - third, samples.end()}) /
                     median({samples.begin() + 1, samples.begin() + 1 + third}));
  }
  if (median(spreads) > 0.1) {
    return fmt::format("times vary by {:.0f}%, so the device may be busy; close other programs",
                       100 * median(spreads));
  }
  if (const double drift = median(drifts) - 1; std::abs(drift) > kMostUsualDrift) {
    return fmt::format("times drifted by {:+.0f}% during a race, so the device's clock is changing",
                       100 * drift);
  }
  return std::nullopt;
}

}  // namespace hone
