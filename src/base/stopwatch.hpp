#pragma once

#include <cstddef>

namespace hone {

// From now on, a thread notices when this process is stopped or the machine sleeps, for more than a
// second. That time is left out of every Stopwatch.
void watch_for_sleep();
// How often that has happened.
std::size_t sleep_count();

class Stopwatch {
 public:
  double seconds() const { return now() - start_; }

 private:
  static double now();

  double start_ = now();
};

}  // namespace hone
