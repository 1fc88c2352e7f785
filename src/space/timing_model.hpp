#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "space/features.hpp"

namespace hone {

// Stands for a value that is taken to be just what the points before it suggest.
inline constexpr double kUnknownValue = std::numeric_limits<double>::quiet_NaN();

// A Gaussian process with the kernel 1 / (1 + squared distance). It holds where measurements were
// made but not what they gave, so one factorisation serves times, failures and costs alike.
class TimingModel {
 public:
  explicit TimingModel(const Features& features);

  // Takes time in the square of the number of points.
  void add(const Point& point);
  // Forgets the points, but not what it learnt.
  void clear();
  const PointSet& points() const { return points_; }

  // Moves the features' weights and the noise towards what best explains one value for each point.
  // Each step takes time in the cube of the number of points.
  void learn(const std::vector<double>& values, int steps);

  // The prior covariance of `point` with each of `others`.
  std::vector<float> similarities(const Point& point, const PointSet& others) const;

  // Row `index` of L, where L times its transpose is the points' covariance.
  const std::vector<double>& factor_row(std::size_t index) const { return factor_[index]; }

  // What is to be expected far from every point. A cluster of points counts about once.
  double level_of(const std::vector<double>& values) const;

  // Solves L x = values - level: what is new in each value, given those before it.
  std::vector<double> residuals(std::vector<double> values, double level) const;

  // The values, in the form that `predict` takes.
  struct Fit {
    double level = 0;
    std::vector<double> coefficients;
  };
  Fit fit(const std::vector<double>& values) const;
  double predict(const Fit& fit, const Point& point) const;

 private:
  // A weight or the noise, as a logarithm.
  struct Setting {
    double usual;
    double spread;  // how far from the usual it is expected to lie
    double value;
  };

  std::vector<double> likelihood_slopes(const std::vector<double>& values) const;
  std::vector<std::vector<double>> inverse_covariance() const;
  void apply_settings();

  std::vector<Setting> settings_;  // the noise is last
  std::vector<float> weights_;
  double noise_ = 0;
  PointSet points_;
  std::vector<std::vector<double>> factor_;
};

}  // namespace hone
