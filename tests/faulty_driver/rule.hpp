#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace hone::test {

enum class Fault {
  // At any moment.
  kHang,
  kCrash,
  kExit,     // with status `value`
  kError,    // the call returns `value`, or a usual code if 0; a build leaves kFaultyBuildLog
  kPrint,    // to standard output and standard error
  kSlow,     // by `value` milliseconds, which a launch's event reports too
  kKillRun,  // SIGKILL for this process, and for its parent if that is the same program

  // At a launch only.
  kPoison,         // it fails, and so does every later launch of the process
  kPoisonQuietly,  // its program goes on working, but no other one of the process launches again
  kCorrupt,        // eight bytes amid what it wrote become huge numbers
  kOverrun,        // the last byte of the buffer that it wrote changes
  kZeroTime,
  kBackwardTime,
  kAbsurdTime,        // a year
  kFixedTime,         // its event reports `value` microseconds
  kGroupLimit,        // the kernel reports a work-group limit of `value`, and refuses larger groups
  kUnderstatedLimit,  // it reports that limit, and runs larger groups all the same
  kShortTime,         // its event reports its time divided by `value`
  kBatchTime,         // its event reports the span of all launches since the host last waited
  kNoTime,            // its event refuses to tell its times
  kWatchdog,  // each work-item takes `value` microseconds, and after 1.2 s the context is lost

  // At Moment::kContext only.
  kFewContexts,  // it is refused while `value` other processes have one
};

enum class Moment {
  kStart,    // listing the devices; there is no source to match yet
  kContext,  // making a context; there is none either
  kBuild,
  kLaunch,
  kWait,      // the next clFinish, clWaitForEvents or buffer read after the launch
  kRelease,   // of the last reference to the kernel
  kTeardown,  // of the last reference to a context, or exit(), in a process that built the program
};

inline constexpr std::array<std::string_view, 22> kFaultNames = {"hang",
                                                                 "crash",
                                                                 "exit",
                                                                 "error",
                                                                 "print",
                                                                 "slow",
                                                                 "kill_run",
                                                                 "poison",
                                                                 "poison_quietly",
                                                                 "corrupt",
                                                                 "overrun",
                                                                 "zero_time",
                                                                 "backward_time",
                                                                 "absurd_time",
                                                                 "fixed_time",
                                                                 "group_limit",
                                                                 "understated_limit",
                                                                 "short_time",
                                                                 "batch_time",
                                                                 "no_time",
                                                                 "watchdog",
                                                                 "few_contexts"};
inline constexpr std::array<std::string_view, 7> kMomentNames = {
    "start", "context", "build", "launch", "wait", "release", "teardown"};

inline constexpr std::string_view kFaultyBuildLog = "error: the faulty driver refuses this program";

// All rules that match take effect, in their order.
struct Rule {
  Fault fault = Fault::kHang;
  Moment moment = Moment::kLaunch;
  // Text that the program's source must contain, such as "#define WGS 64\n". Empty means always.
  std::string containing{};
  std::int64_t value = 0;
  // Lets `after` matching occasions pass, then strikes `times` times, or for ever if that is 0.
  // Occasions are counted across processes and runs.
  std::int64_t times = 0;
  std::int64_t after = 0;
  // A hash of seed and source puts each program in [0, 1). The rule is for those in [from, to).
  std::uint64_t seed = 0;
  double from = 0;
  double to = 1;
};

}  // namespace hone::test
