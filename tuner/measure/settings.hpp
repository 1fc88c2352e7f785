#pragma once

#include <cstddef>

namespace hone {

// How many runs, back to back, make one sample. A kernel of microseconds is lost in the timer's
// steps unless several runs are averaged, and needs some runs to reach every compute unit's caches.
struct BurstRule {
  double warm_up_ms;
  double most_warm_ups;
  double warms_up_below_ms;  // a shorter run gets a warm-up in any case
  double counted_ms;
  double most_counted;
};

// Every number that depends on the kind of device.
struct Settings {
  BurstRule screening_burst;
  BurstRule race_burst;
  double least_hopeless_ms;  // a shorter first run never rules a candidate out
  std::size_t most_screening_samples;
  double noise_between_candidates;  // as a multiple of the noise between one candidate's samples
  double longest_further_run_ms;    // in the search, at a second size
  double cheap_run_ms;  // a problem this quick is worth timing with a middling candidate
  std::size_t evaluations_per_finalist;
  std::size_t least_finalists;  // for each row
  std::size_t most_finalists;
  double longest_raced_run_ms;  // at the family's race sizes
  double least_race_s;
  std::size_t least_rounds_to_lose;
  double longest_checked_run_ms;  // at a race size that is too slow to time
  double operations_per_cycle;  // of a compute unit; a guess, to leave out problems that take long
};

inline constexpr Settings kGpuSettings = {
    .screening_burst = {0.2, 4, 0.5, 0.07, 12},
    // A GPU spreads the work-groups of a steady stream of launches otherwise than the first few.
    .race_burst = {1.5, 6, 0, 0.8, 10},
    .least_hopeless_ms = 1,
    .most_screening_samples = 12,
    .noise_between_candidates = 1,
    .longest_further_run_ms = 15,
    .cheap_run_ms = 0.2,
    .evaluations_per_finalist = 3,
    .least_finalists = 5,
    .most_finalists = 28,
    .longest_raced_run_ms = 60,
    .least_race_s = 0.2,
    .least_rounds_to_lose = 3,
    .longest_checked_run_ms = 500,  // Windows resets a display GPU after 2 s
    .operations_per_cycle = 128};

// A CPU computes on the cores that also compile, so timing and compiling hold each other up. Its
// threads take milliseconds to wake, and its speed wanders over seconds.
inline constexpr Settings kCpuSettings = {.screening_burst = {6, 8, 0, 3, 8},
                                          .race_burst = {6, 8, 0, 3, 8},
                                          .least_hopeless_ms = 30,
                                          .most_screening_samples = 4,
                                          .noise_between_candidates = 3,
                                          .longest_further_run_ms = 5,
                                          .cheap_run_ms = 5,
                                          .evaluations_per_finalist = 8,
                                          .least_finalists = 2,
                                          .most_finalists = 8,
                                          .longest_raced_run_ms = 5,
                                          .least_race_s = 0.7,
                                          .least_rounds_to_lose = 7,
                                          .longest_checked_run_ms = 400,
                                          .operations_per_cycle = 2};

}  // namespace hone
