#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/measurement.hpp"
#include "tuner/measure/settings.hpp"

// When to stop sampling and what the samples say, as plain arithmetic.
namespace hone {

double median(std::vector<double> values);
double geometric_mean(const std::vector<double>& values);

// Sets the time, spread and sample count.
void summarise(const std::vector<double>& samples_ms, Measurement& measurement);

// The standard error of the measurement's median, as a share of it.
double relative_error(const Measurement& measurement);

// The runs, back to back, that make one sample.
struct Burst {
  std::size_t warm_ups = 0;
  std::size_t counted = 1;
};

Burst burst_for(double run_ms, const BurstRule& rule);

// Whether the first, cold run already rules a candidate out. `best_ms` is 0 while there is no best.
bool is_hopeless(double first_ms, double best_ms, const Settings& settings);

// Whether a candidate's samples suffice to place it in the search.
bool screened_enough(const std::vector<double>& samples_ms, double best_ms,
                     const Settings& settings);

// Whether a finalist is so far behind that more samples would change nothing.
bool has_lost_the_race(const std::vector<double>& samples_ms, double best_ms,
                       const Settings& settings);

// Whether a race can end. Each finalist has one sample a round.
bool raced_enough(const std::vector<std::vector<double>>& samples_ms, double elapsed_s,
                  double allowance_s);

// A warning if a race's samples show a busy device or a drifting clock.
std::optional<std::string> disturbance(const std::vector<std::vector<double>>& samples_ms);

}  // namespace hone
