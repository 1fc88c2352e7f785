#include "base/stopwatch.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace hone {
namespace {

template <typename Clock>
double seconds_on() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

// Something looks at it ten times a second, so a long gap means that the process did not run.
class SleepWatch {
 public:
  struct Reading {
    double awake_s;
    std::size_t sleeps;
  };

  Reading look() {
    const std::lock_guard lock(mutex_);
    const double steady_s = seconds_on<std::chrono::steady_clock>();
    // Linux's steady clock stands still while the machine sleeps, so only the calendar shows that.
    const double calendar_s = seconds_on<std::chrono::system_clock>();
    if (std::max(steady_s - steady_s_, calendar_s - calendar_s_) > 1) {
      ++sleeps_;
      asleep_s_ += steady_s - steady_s_;
    }
    steady_s_ = steady_s;
    calendar_s_ = calendar_s;
    return {steady_s - asleep_s_, sleeps_};
  }

 private:
  std::mutex mutex_;
  double steady_s_ = seconds_on<std::chrono::steady_clock>();
  double calendar_s_ = seconds_on<std::chrono::system_clock>();
  double asleep_s_ = 0;
  std::size_t sleeps_ = 0;
};

// Never deleted, since its thread runs until the process ends.
std::atomic<SleepWatch*> sleep_watch = nullptr;

}  // namespace

void watch_for_sleep() {
  if (sleep_watch != nullptr) return;
  sleep_watch = new SleepWatch;
  std::thread([] {
    while (true) {
      sleep_watch.load()->look();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }).detach();
}

std::size_t sleep_count() {
  return sleep_watch != nullptr ? sleep_watch.load()->look().sleeps : 0;
}

double Stopwatch::now() {
  return sleep_watch != nullptr ? sleep_watch.load()->look().awake_s
                                : seconds_on<std::chrono::steady_clock>();
}

}  // namespace hone
