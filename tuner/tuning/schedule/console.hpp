#pragma once

#include <set>
#include <string>

#include "base/stopwatch.hpp"
#include "tuner/tuning/task_report.hpp"

namespace hone {

// Standard error during a run: one live line on a terminal, plain lines elsewhere.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear(); }

  void tell(const std::string& message);
  void announce(const TaskReport& report, double elapsed_s);

  bool wants_progress() const;
  void show_progress(const std::string& line);
  void clear();

 private:
  bool is_live_;
  std::size_t shown_ = 0;  // characters of the live line
  Stopwatch since_progress_;
  std::set<std::string> logs_shown_;
};

}  // namespace hone
