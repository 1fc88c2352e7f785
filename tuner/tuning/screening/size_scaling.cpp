#include "tuner/tuning/screening/size_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "base/os/system.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/tuning/problem_choice.hpp"

namespace hone {

double work_ratio(const TaskContext& context, const NamedValues& sizes) {
  return work_at(context.workload, sizes) / work_at(context.workload, context.plan.sizes);
}

std::int64_t device_memory(const TaskContext& context) {
  return std::min(context.plan.device.global_bytes, static_cast<std::int64_t>(os::memory_bytes()));
}

std::int64_t spare_bytes_each(const TaskContext& context, std::size_t workers) {
  return device_memory(context) / static_cast<std::int64_t>(std::max<std::size_t>(8, 4 * workers));
}

bool fits_in(const TaskContext& context, const NamedValues& sizes, std::int64_t bytes) {
  return !why_too_large(context.workload, sizes, context.plan.device) &&
         worker_bytes(context.workload, sizes) <= bytes;
}

SizeScaling::SizeScaling(const TaskContext& context) {
  const std::vector<NamedValues>& race_sizes = context.workload.family.race_sizes;
  if (race_sizes.empty() || context.plan.sizes_given) return;
  work_ratio_ = work_ratio(context, race_sizes[0]);
  further_share_ = 1 - 1 / static_cast<double>(race_sizes.size() + 1);
}

// The time for a unit of work at the further sizes, over that at the task's own.
double SizeScaling::slowing_of(const Measurement& measurement) const {
  if (measurement.further_ms == 0) return usual_slowing_;
  return measurement.further_ms / work_ratio_ / measurement.time_ms;
}

void SizeScaling::learn(const Measurement& measurement) {
  constexpr std::size_t kSlowingsKept = 64;
  if (!measurement.ok() || measurement.further_ms == 0) return;
  recent_slowings_.push_back(slowing_of(measurement));
  if (recent_slowings_.size() > kSlowingsKept) recent_slowings_.pop_front();
  usual_slowing_ = median({recent_slowings_.begin(), recent_slowings_.end()});
}

double SizeScaling::score_ms(const Measurement& measurement) const {
  return measurement.time_ms * std::pow(slowing_of(measurement), further_share_);
}

}  // namespace hone
