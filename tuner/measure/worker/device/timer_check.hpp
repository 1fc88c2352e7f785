#pragma once

#include <cstddef>
#include <functional>

#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {

// A few launches of one kernel, back to back, by both clocks.
struct TimedBurst {
  double host_ms = 0;    // from the first launch until the host saw the last one end
  double device_ms = 0;  // the sum of what their events report
  bool overlap = false;  // the events say that they ran at the same time, which the queue forbids
};

// Whether the device's clock keeps step with the host's as the work grows. `time` runs a burst with
// that many work-groups in each launch.
bool clocks_agree(const std::function<TimedBurst(std::size_t groups)>& time);

// The same, with a small kernel of its own. Takes some milliseconds if they do, and up to a second
// if not.
bool timer_is_sound(const OpenDevice& device);

}  // namespace hone
