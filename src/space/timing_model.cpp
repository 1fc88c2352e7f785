#include "space/timing_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace hone {
namespace {

constexpr double kUsualNoise = 0.005;
constexpr double kLeastNoise = 1e-4;
constexpr double kNoiseSpread = 1;
// Tight, since a few dozen points would else rule out parameters that matter only near the best.
constexpr double kWeightSpread = 0.25;
constexpr double kFirstStride = 0.4;

float weighted_gap(float weight, float a, float b) {
  return std::min(weight * (a - b) * (a - b), weight);
}

// Unlike a plain sum, this may be split into lanes and vectorised.
double dot(const std::vector<double>& a, const std::vector<double>& b, std::size_t count) {
  return std::transform_reduce(a.data(), a.data() + count, b.data(), 0.0);
}

}  // namespace

TimingModel::TimingModel(const Features& features) {
  for (const double weight : features.usual_weights()) {
    settings_.push_back({std::log(weight), kWeightSpread, std::log(weight)});
  }
  settings_.push_back({std::log(kUsualNoise), kNoiseSpread, std::log(kUsualNoise)});
  apply_settings();
}

void TimingModel::add(const Point& point) {
  const std::vector<float> covariances = similarities(point, points_);
  std::vector<double> row = residuals({covariances.begin(), covariances.end()}, 0);
  row.push_back(std::sqrt(std::max(1 - dot(row, row, row.size()), 0.0) + noise_));
  factor_.push_back(std::move(row));
  points_.add(point);
}

void TimingModel::clear() {
  points_ = {};
  factor_.clear();
}

// Resilient propagation: only a slope's sign counts, and a stride halves when that flips.
void TimingModel::learn(const std::vector<double>& values, int steps) {
  std::vector<double> strides(settings_.size());
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> slopes = likelihood_slopes(values);
    for (std::size_t i = 0; i < settings_.size(); ++i) {
      Setting& setting = settings_[i];
      const double slope =
          slopes[i] - (setting.value - setting.usual) / (setting.spread * setting.spread);
      if (step == 0) strides[i] = std::copysign(kFirstStride * setting.spread, slope);
      if (strides[i] * slope < 0) strides[i] *= -0.5;
      setting.value += strides[i];
    }
    apply_settings();
  }
}

void TimingModel::apply_settings() {
  weights_.clear();
  for (const Setting& setting : settings_) {
    weights_.push_back(static_cast<float>(std::exp(setting.value)));
  }
  noise_ = kLeastNoise + weights_.back();
  weights_.pop_back();

  const PointSet points = std::move(points_);
  clear();
  for (std::size_t i = 0; i < points.size(); ++i) add(points.at(i));
}

std::vector<float> TimingModel::similarities(const Point& point, const PointSet& others) const {
  std::vector<float> sums(others.size(), 1);
  if (sums.empty()) return sums;
  for (std::size_t feature = 0; feature < point.size(); ++feature) {
    const std::vector<float>& column = others.column(feature);
    const float weight = weights_[feature];
    const float own = point[feature];
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weighted_gap(weight, own, column[i]);
  }
  for (float& sum : sums) sum = 1 / sum;
  return sums;
}

std::vector<double> TimingModel::residuals(std::vector<double> values, double level) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double expected = level + dot(factor_[i], values, i);
    values[i] = std::isnan(values[i]) ? 0 : (values[i] - expected) / factor_[i][i];
  }
  return values;
}

double TimingModel::level_of(const std::vector<double>& values) const {
  const std::size_t count = values.size();
  std::vector<double> ones = values;
  std::ranges::replace_if(
      ones, [](double value) { return !std::isnan(value); }, 1);
  ones = residuals(std::move(ones), 0);
  return dot(ones, residuals(values, 0), count) / dot(ones, ones, count);
}

TimingModel::Fit TimingModel::fit(const std::vector<double>& values) const {
  const double level = level_of(values);
  std::vector<double> coefficients = residuals(values, level);
  for (std::size_t i = coefficients.size(); i-- > 0;) {
    const double solved = coefficients[i] /= factor_[i][i];
    for (std::size_t j = 0; j < i; ++j) coefficients[j] -= solved * factor_[i][j];
  }
  return {level, std::move(coefficients)};
}

double TimingModel::predict(const Fit& fit, const Point& point) const {
  const std::vector<float> covariances = similarities(point, points_);
  return std::inner_product(covariances.begin(), covariances.end(), fit.coefficients.begin(),
                            fit.level);
}

// The lower triangle, summed from the outer products of the rows of L's inverse.
std::vector<std::vector<double>> TimingModel::inverse_covariance() const {
  std::vector<std::vector<double>> rows;
  std::vector<std::vector<double>> inverse;
  for (std::size_t i = 0; i < factor_.size(); ++i) {
    std::vector<double> row(i + 1);
    row[i] = 1 / factor_[i][i];
    for (std::size_t k = 0; k < i; ++k) {
      const double share = factor_[i][k] * row[i];
      for (std::size_t j = 0; j <= k; ++j) row[j] -= share * rows[k][j];
    }
    inverse.emplace_back(i + 1);
    for (std::size_t k = 0; k <= i; ++k) {
      const double share = row[k];
      for (std::size_t j = 0; j <= k; ++j) inverse[k][j] += share * row[j];
    }
    rows.push_back(std::move(row));
  }
  return inverse;
}

// Of the log marginal likelihood by each setting, with the level and the variance at their best.
std::vector<double> TimingModel::likelihood_slopes(const std::vector<double>& values) const {
  const auto [level, coefficients] = fit(values);
  const std::size_t count = values.size();
  const std::vector<double> news = residuals(values, level);
  const double variance = dot(news, news, count) / static_cast<double>(count) + 1e-12;
  const std::vector<std::vector<double>> inverse = inverse_covariance();

  std::vector<double> slopes(settings_.size());
  for (std::size_t i = 0; i < count; ++i) {
    const auto misfit = [&, &fitted = coefficients](std::size_t j) {
      return fitted[i] * fitted[j] / variance - inverse[i][j];
    };
    slopes.back() += 0.5 * misfit(i) * (noise_ - kLeastNoise);
    const Point point = points_.at(i);
    std::vector<float> pulls = similarities(point, points_);
    for (std::size_t j = 0; j < i; ++j) pulls[j] *= -pulls[j] * static_cast<float>(misfit(j));
    for (std::size_t feature = 0; feature < point.size(); ++feature) {
      const auto share = [weight = weights_[feature], own = point[feature]](float pull,
                                                                            float other) {
        return pull * weighted_gap(weight, own, other);
      };
      slopes[feature] += std::transform_reduce(
          pulls.data(), pulls.data() + i, points_.column(feature).data(), 0.0F, std::plus(), share);
    }
  }
  return slopes;
}

}  // namespace hone
