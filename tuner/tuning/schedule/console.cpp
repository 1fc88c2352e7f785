#include "tuner/tuning/schedule/console.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/os/system.hpp"
#include "base/text.hpp"

namespace hone {

Console::Console() {
  const char* terminal = std::getenv("TERM");
  is_live_ =
      os::error_terminal_width() && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void Console::tell(const std::string& message) {
  clear();
  os::write_error(message + '\n');
}

void Console::announce(const TaskReport& report, double elapsed_s) {
  if (report.ending == TaskReport::Ending::kFailed) {
    // A build log is shown once, however many tasks it fails.
    const bool is_new = logs_shown_.insert(report.reason).second;
    tell(fmt::format("hone: {} failed: {}", report.name(),
                     is_new ? report.reason : split(report.reason, '\n')[0]));
  } else if (report.result && !is_live_) {
    tell(fmt::format("{}: {} after {}, at {:.1f} s", report.name(),
                     report.result->problems.empty()
                         ? format_time(report.result->winner_measurement().time_ms)
                         : counted(report.result->problems.size(), "problem"),
                     counted(report.evaluations, "evaluation"), elapsed_s));
  }
}

bool Console::wants_progress() const {
  return since_progress_.seconds() > (is_live_ ? 0.2 : 30);
}

void Console::show_progress(const std::string& line) {
  since_progress_ = {};
  if (!is_live_) return tell(line);
  const std::string cut = line.substr(0, os::error_terminal_width().value_or(80) - 1);
  os::write_error(fmt::format("\r{:{}}", cut, std::max(shown_, cut.size())));
  shown_ = cut.size();
}

void Console::clear() {
  if (shown_ > 0) os::write_error(fmt::format("\r{:{}}\r", "", std::exchange(shown_, 0)));
}

}  // namespace hone
