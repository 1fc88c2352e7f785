#include "tuner/search/progress.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hone {
namespace {

// Smaller gains are hard to tell from the noise of timing, even on a quiet device.
constexpr double kGainWorthHaving = 0.01;

}  // namespace

std::size_t least_evaluations_for(double space_size) {
  const double bits = std::log2(std::max(space_size, 1.0));
  const double least =
      std::min(8 + space_size / 4, 30 + std::min(std::pow(bits, 4) / 300, 36 * bits));
  return static_cast<std::size_t>(least);
}

SearchProgress::SearchProgress(double space_size) : least_(least_evaluations_for(space_size)) {}

void SearchProgress::add(std::optional<double> time_ms, double error) {
  const double best = best_ms();
  // Slow candidates are timed only roughly.
  if (time_ms && *time_ms < 1.5 * best)
    mean_error_ += (error - mean_error_) / static_cast<double>(++errors_);
  best_ms_.push_back(std::min(best, time_ms.value_or(best)));
}

double SearchProgress::best_ms() const {
  return best_ms_.empty() ? std::numeric_limits<double>::infinity() : best_ms_.back();
}

bool SearchProgress::converged() const {
  if (evaluations() < least_) return false;
  // On a noisy device, luck alone keeps lowering the best time.
  return evaluations() >= 2 * least_ ||
         gain_over(least_ * 2 / 3) < std::max(kGainWorthHaving, mean_error_);
}

// Gains tend to halve as the work doubles, so those to come add up to about those of the later
// half so far. A search that has only begun may have more in store than it has shown.
double SearchProgress::expected_gain() const {
  const double done = static_cast<double>(evaluations()) / static_cast<double>(least_);
  const double unseen = kGainWorthHaving / (kGainWorthHaving + done * done);
  return std::max(gain_over(evaluations() / 2), unseen);
}

double SearchProgress::gain_over(std::size_t last_evaluations) const {
  if (last_evaluations == 0 || std::isinf(best_ms())) return 1;
  if (best_ms() <= 0) return 0;
  return 1 - best_ms() / best_ms_[evaluations() - 1 - last_evaluations];
}

}  // namespace hone
