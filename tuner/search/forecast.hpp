#pragma once

#include <cstddef>
#include <vector>

#include "space/timing_model.hpp"
#include "tuner/search/candidates.hpp"
#include "tuner/search/trials.hpp"

namespace hone {

// What the trials so far say about untried configurations: their speed, whether they work, and
// what trying them costs.
class Forecast {
 public:
  explicit Forecast(const std::vector<Dimension>& dimensions);

  const Features& features() const { return features_; }

  // Starts afresh from a bounded choice of the trials, of which one at least must have worked.
  // Candidate blocks from before are then of no use.
  void rebuild(const Trials& trials, Random& random);

  // Takes in new trials and outcomes.
  void update(const Trials& trials);

  // For each candidate, how much trying it is worth: the expected improvement, less for a likely
  // failure or a high cost. It is an improvement on a time of `slowdown` times the best.
  std::vector<float> worth(CandidateBlock& block, double slowdown = 1) const;

 private:
  // One quantity's values at the model's points, as CandidateBlock::means takes them.
  struct Quantity {
    std::vector<double> residuals;  // empty if it is the same everywhere
    double level = 0;
  };

  void add(const Trials& trials, std::size_t index);
  std::vector<double> merits(const Trials& trials) const;
  double lean_at(std::size_t point) const;
  std::vector<double> without_lean(std::vector<double> merits) const;
  Quantity quantity_of(const std::vector<double>& values) const;

  Features features_;
  TimingModel model_;
  std::vector<std::size_t> modelled_;  // the trial at each of the model's points
  std::size_t trials_seen_ = 0;

  double lean_ = 0;  // the merit that is expected of a unit of Features::bulk_of
  Quantity merit_;   // less the lean
  Quantity failure_;
  Quantity log_cost_;
  double merit_spread_ = 0;
  double merit_to_beat_ = 0;
};

}  // namespace hone
