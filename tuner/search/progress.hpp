#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace hone {

// What a search of one problem needs, with nothing to start from.
std::size_t least_evaluations_for(double space_size);

// Follows a search's best time, to tell when it has stopped paying.
class SearchProgress {
 public:
  // It stops after `least` evaluations at the earliest, and twice as many at the latest.
  explicit SearchProgress(std::size_t least) : least_(least) {}

  // `error` is relative to the time.
  void add(std::optional<double> time_ms, double error);

  std::size_t evaluations() const { return best_ms_.size(); }
  // Infinite until something has worked.
  double best_ms() const;

  // Before it stops, if they gain nothing.
  std::size_t evaluations_left() const;
  bool converged() const { return evaluations_left() == 0; }

  // The share by which further work is expected to shorten the best time.
  double expected_gain() const;

 private:
  std::size_t least_;
  std::vector<double> best_ms_;  // after each evaluation
  double mean_error_ = 0;        // of the times that were near the best
  std::size_t errors_ = 0;
};

}  // namespace hone
