#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "preload/calls.hpp"
#include "preload/recording.hpp"

namespace hone::preload {

// The calls of one routine, and for a product those of one shape.
struct Tally {
  std::array<char, 24> routine{};  // as in the C interface, less the prefix: "gemmBatched"
  Shape shape;                     // m is 0 for other routines, and for calls that were refused
  std::array<std::int64_t, 3> leading{};  // lda, ldb and ldc of the first call
  std::uint64_t calls = 0;
  std::uint64_t served = 0;
  Outcome otherwise = Outcome::kNotTimed;  // of the last call that was not served
};

// What `hone` shares with every process of the application.
class CallLog {
 public:
  static constexpr std::uint64_t kMark = 0x33'67'6f'6c'65'6e'6f'68;  // "honelog3"

  std::uint64_t mark;
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> failed_products;
  std::atomic<std::uint64_t> winners_applied;
  std::atomic<bool> has_warned;
  DeviceLog device;

  // A call that finds no room is counted in `calls` alone.
  void count(const char* routine, const Shape& shape, const std::array<std::int64_t, 3>& leading,
             Outcome outcome) {
    ++calls;
    TableKey key;
    key.add(routine);
    for (const std::int64_t value :
         {static_cast<std::int64_t>(shape.precision), shape.m, shape.n, shape.k, shape.batch,
          shape.transpose_a, shape.transpose_b, std::int64_t{shape.row_major}}) {
      key.add(static_cast<std::uint64_t>(value));
    }
    Slot* slot = slots_.find(key, [&](Slot& made) {
      std::strncpy(made.first.routine.data(), routine, made.first.routine.size() - 1);
      made.first.shape = shape;
      made.first.leading = leading;
    });
    if (slot == nullptr) return;
    ++slot->calls;
    if (outcome == Outcome::kServed) ++slot->served;
    if (outcome != Outcome::kServed) slot->otherwise = outcome;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    slots_.for_each([&](const Slot& slot) {
      if (slot.calls == 0) return;
      visit(Tally{slot.first.routine, slot.first.shape, slot.first.leading, slot.calls, slot.served,
                  slot.otherwise});
    });
  }

 private:
  struct Slot {
    std::atomic<Outcome> otherwise;
    std::atomic<std::uint64_t> calls;
    std::atomic<std::uint64_t> served;
    Tally first;
  };

  SharedTable<Slot, std::size_t{1} << 17> slots_;
};

}  // namespace hone::preload
