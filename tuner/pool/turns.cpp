// The part of the pool that decides who may use a device next.
#include <algorithm>

#include "tuner/pool/pool.hpp"

namespace hone {

double Pool::place_in_line(const Slot& slot) const {
  // A screening's turn is short and leads on to a compile, so it may pass races that came earlier.
  constexpr double kScreeningHeadStartSeconds = 0.25;
  const Job& job = orders_.at(slot.attempt->order_id).order.job;
  return slot.step_began_s -
         (std::holds_alternative<ScreenRequest>(job.request) ? kScreeningHeadStartSeconds : 0);
}

bool Pool::is_in_the_way(const Slot& other, const Slot& slot) const {
  // The host's cores are the device, so compiling would disturb its timing.
  if (slot.device->is_host && other.state == State::kPreparing) return true;
  if (other.device != slot.device && !(slot.device->is_host && other.device->is_host)) return false;
  // Copies delay the time stamps of short kernels.
  return other.state == State::kHasTurn ||
         (other.state == State::kCopying && slot.turn == Turn::kTime);
}

void Pool::grant_turns() {
  std::vector<Slot*> line;
  for (Slot& slot : slots_) {
    if (slot.state == State::kWaiting && !slot.killed) line.push_back(&slot);
  }
  std::ranges::stable_sort(line, {}, [&](const Slot* slot) { return place_in_line(*slot); });
  std::set<const DeviceInfo*> passed;  // where somebody earlier in the line has to wait on
  for (Slot* slot : line) {
    const bool goes_ahead = passed.contains(slot->device);
    // A check may pass a timing that has to wait for a copy to end. It may not pass on the strength
    // of a copy that itself went ahead, or the timing could wait for ever.
    const auto lets_it = [&](const Slot& other) {
      return other.device == slot->device && other.state == State::kCopying && !other.went_ahead;
    };
    if (std::ranges::any_of(slots_,
                            [&](const Slot& other) { return is_in_the_way(other, *slot); }) ||
        (goes_ahead && std::ranges::none_of(slots_, lets_it))) {
      passed.insert(slot->device);
      continue;
    }
    slot->state = State::kHasTurn;
    slot->went_ahead = goes_ahead;
    slot->step_began_s = seconds();
    workers_.send(slot->id, "go");
  }
}

}  // namespace hone
