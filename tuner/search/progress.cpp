#include "tuner/search/progress.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "space/space.hpp"

namespace hone {
namespace {

// Smaller gains are hard to tell from the noise of timing, even on a quiet device.
constexpr double kLeastGain = 0.01;

}  // namespace

std::size_t least_evaluations_for(double space_size) {
  const double least = std::min(8 + space_size / 4, evaluations_for_large_space(space_size));
  return static_cast<std::size_t>(least);
}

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

std::size_t SearchProgress::evaluations_left() const {
  // On a noisy device, luck alone keeps lowering the best time.
  const double as_good_ms = best_ms() / (1 - std::min(std::max(kLeastGain, mean_error_), 0.99));
  const auto as_good = std::ranges::partition_point(
      best_ms_, [&](double then_ms) { return then_ms >= as_good_ms && then_ms > 0; });
  const auto last_gain = static_cast<std::size_t>(as_good - best_ms_.begin());
  const std::size_t end = std::clamp(last_gain + 1 + least_ * 2 / 3, least_, 2 * least_);
  return end - std::min(end, evaluations());
}

// Gains tend to halve as the work doubles, so those to come add up to about those of the later
// half so far. A search that has only begun may have more in store than it has shown.
double SearchProgress::expected_gain() const {
  const std::size_t later_half = evaluations() / 2;
  if (later_half == 0 || std::isinf(best_ms())) return 1;
  const double done = static_cast<double>(evaluations()) / static_cast<double>(least_);
  const double unseen = kLeastGain / (kLeastGain + done * done);
  if (best_ms() <= 0) return unseen;
  return std::max(1 - best_ms() / best_ms_[evaluations() - 1 - later_half], unseen);
}

}  // namespace hone
