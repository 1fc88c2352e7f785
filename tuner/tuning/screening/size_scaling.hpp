#pragma once

#include <deque>

#include "tuner/tuning/phase.hpp"

namespace hone {

// A run's work at `sizes` over that at the task's own.
double work_ratio(const TaskContext& context, const NamedValues& sizes);

// The device's memory, or the host's if that is less.
std::int64_t device_memory(const TaskContext& context);
// What each of so many workers may take for the buffers of other sizes, with most memory to spare.
std::int64_t spare_bytes_each(const TaskContext& context, std::size_t workers);
bool fits_in(const TaskContext& context, const NamedValues& sizes, std::int64_t bytes);

// Predicts a candidate's mean time in the races, which are at several sizes, from its times at the
// task's own sizes and at the first of the family's race sizes.
class SizeScaling {
 public:
  explicit SizeScaling(const TaskContext& context);

  void learn(const Measurement& measurement);
  // Scaled to the task's own sizes. One that was timed only there is taken to scale as usual.
  double score_ms(const Measurement& measurement) const;

 private:
  double slowing_of(const Measurement& measurement) const;

  double work_ratio_ = 1;
  double further_share_ = 0;
  std::deque<double> recent_slowings_;
  double usual_slowing_ = 1;
};

}  // namespace hone
