// The part of the pool that acts when a worker hangs, dies or is cut off from its device.
#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "tuner/pool/pool.hpp"

namespace hone {
namespace {

// A GPU's watchdog resets it when a launch lasts too long, which on Windows is two seconds. The
// driver then fails the launch, or never ends it.
bool looks_like_a_reset(const Mishap& mishap) {
  return mishap.seconds > (mishap.status == Status::kRunTimeout ? 5 : 1);
}

// Windows halts at the sixth reset within a minute, so launches that cause one start 15 s apart.
double rest_after_reset_s(const Mishap& mishap) {
  return std::max(3.0, 15 - mishap.seconds);
}

constexpr double kShortRestSeconds = 1;

}  // namespace

void Pool::enforce_time_limit(Slot& slot) {
  if (!slot.attempt || slot.state == State::kWaiting) return;
  const double taken_s = seconds_in_step(slot);
  const std::optional<double> patience =
      orders_.at(slot.attempt->order_id).order.compile_patience_s;
  // The reference is slow by design, and its first launch may compile too.
  const double setup_limit = options_.compile_timeout_s + 3 * options_.run_timeout_s;
  const auto stop = [&](Status status, std::string_view what, double limit, std::string_view flag) {
    judge(slot, status, fmt::format("{} did not finish within {:g} s ({})", what, limit, flag));
  };
  if (slot.step == Step::kSetup && taken_s > setup_limit) {
    stop(Status::kRunTimeout, "the driver", setup_limit,
         "--compile-timeout plus 3 times --run-timeout");
  } else if (slot.step == Step::kRun && taken_s > options_.run_timeout_s) {
    stop(Status::kRunTimeout, "a launch", options_.run_timeout_s, "--run-timeout");
  } else if (slot.step == Step::kCompile && taken_s > options_.compile_timeout_s) {
    stop(Status::kCompileTimeout, "compiling", options_.compile_timeout_s, "--compile-timeout");
  } else if (slot.step == Step::kCompile && patience && taken_s > *patience) {
    judge(slot, Status::kAbandoned, "it took far longer to compile than the others");
  }
}

void Pool::judge(Slot& slot, Status status, const std::string& detail) {
  if (!slot.opened && make_do_without(slot)) return;
  Mishap mishap{status, detail, slot.step, std::nullopt, seconds_in_step(slot)};
  if (slot.candidate) mishap.suspect = slot.attempt->candidates[*slot.candidate];
  const bool had_gpu = slot.state == State::kHasTurn && !slot.device->is_host;
  const bool in_reference = had_gpu && !mishap.suspect && mishap.step == Step::kSetup;
  const bool was_reset = had_gpu && mishap.step != Step::kCompile && looks_like_a_reset(mishap);
  if (was_reset) {
    mishap.reset_device = true;
    if (status != Status::kRunTimeout)
      mishap.detail +=
          fmt::format(" after {:.1f} s, as when a watchdog resets the device", mishap.seconds);
    rest_until_s_ = seconds() + rest_after_reset_s(mishap);
    options_.tell(
        fmt::format("a launch failed after {:.1f} s, so the system may have reset the device; "
                    "pausing for {:.0f} s",
                    mishap.seconds, rest_after_reset_s(mishap)));
  } else if (in_reference || (!slot.opened && any_has_opened_)) {
    // The driver may need a moment to recover, or to let go of a worker that has just ended.
    rest_until_s_ = std::max(rest_until_s_, seconds() + kShortRestSeconds);
  }

  Verdict verdict = orders_.at(slot.attempt->order_id).blame.judge(unfinished(slot), mishap);
  // Every order of a workload runs the same reference, and each would otherwise get its own tries.
  if (in_reference && ++reference_failures_[slot.last_workload] >= Blame::kSetupAttempts) {
    verdict = {std::nullopt, {}, "while running the reference, " + mishap.detail};
  }
  retire(slot);
  end_attempt(slot, verdict, "");
  if (!was_reset && !in_reference) return;
  // A reset ends every context on the device.
  for (Slot& other : slots_) {
    if (other.device == slot.device) excuse(other);
  }
}

// A worker could not open its device. If others have it, the device allows no more than those.
bool Pool::make_do_without(Slot& slot) {
  const auto shares = [&](const Slot& other) {
    return &other != &slot && other.device == slot.device && !other.killed;
  };
  if (std::ranges::none_of(slots_, shares)) return false;
  options_.workers = std::min(options_.workers, alive_count() - 1);
  if (!std::exchange(options_.contexts_are_scarce, true)) {
    options_.tell(
        "the device refused a further worker, so the run goes on with those that it allows");
  }
  excuse(slot);
  return true;
}

void Pool::excuse(Slot& slot) {
  if (slot.killed) return;
  retire(slot);
  if (!slot.attempt) return;
  Verdict verdict;
  if (auto rest = unfinished(slot); !rest.empty()) verdict.retries.push_back(std::move(rest));
  end_attempt(slot, verdict, "");
}

// A time taken across a sleep is wrong, and a GPU often wakes up without its contexts.
void Pool::start_over_after_sleep() {
  const std::size_t sleeps = workers_.sleep_count();
  if (std::exchange(sleeps_seen_, sleeps) == sleeps) return;
  for (Slot& slot : slots_) excuse(slot);
}

}  // namespace hone
