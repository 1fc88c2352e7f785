#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "space/timing_model.hpp"
#include "tuner/search/trials.hpp"

namespace hone {

// Some untried configurations, and how they relate to a model's points. Following the model as it
// gains a point is far cheaper than predicting afresh.
class CandidateBlock {
 public:
  // Few enough for the block to stay in the processor's cache.
  static constexpr std::size_t kCapacity = 256;

  CandidateBlock(std::vector<Configuration> configurations, const Features& features);

  const std::vector<Configuration>& configurations() const { return configurations_; }

  // Features::bulk_of each candidate.
  const std::vector<float>& bulks() const { return bulks_; }

  // Takes in the points that the model has gained. It must not have changed otherwise.
  void follow(const TimingModel& model);

  // For each candidate, the share of the prior variance that the points leave.
  const std::vector<float>& uncertainties() const { return uncertainties_; }

  // For each candidate, the value expected from TimingModel::residuals at that level.
  std::vector<float> means(const std::vector<double>& residuals, double level) const;

 private:
  std::vector<Configuration> configurations_;
  PointSet points_;
  std::vector<float> bulks_;
  std::vector<std::vector<float>>
      rows_;  // L's inverse times the covariances with the model's points
  std::vector<float> uncertainties_;
};

// Of a few dozen random members, the one that the trials say least about.
std::optional<Configuration> far_from(const Trials& trials, const Space& space,
                                      const Features& features, Random& random);

// Members that differ from `centre` in one parameter, or in what the rules then demand.
std::vector<Configuration> single_moves(const Space& space, const Configuration& centre,
                                        Random& random);

// Up to `count` members that differ from `centre` in two or three parameters.
std::vector<Configuration> joint_moves(const Space& space, const Configuration& centre,
                                       std::size_t count, Random& random);

}  // namespace hone
