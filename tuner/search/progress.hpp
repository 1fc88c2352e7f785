#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace hone {

// Follows a search's best time, to tell when it has stopped paying.
class SearchProgress {
 public:
  explicit SearchProgress(double space_size);

  void add(std::optional<double> time_ms);

  std::size_t evaluations() const { return best_ms_.size(); }
  // Infinite until something has worked.
  double best_ms() const;

  // No search stops before this many evaluations, or goes on past twice as many.
  std::size_t least_evaluations() const { return least_; }
  bool converged() const;

  // The share by which the later half of the evaluations shortened the best time.
  double recent_gain() const { return gain_over(evaluations() / 2); }

 private:
  double gain_over(std::size_t last_evaluations) const;

  std::size_t least_;
  std::vector<double> best_ms_;  // after each evaluation
};

}  // namespace hone
