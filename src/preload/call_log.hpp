#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "preload/calls.hpp"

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

// A hash table in memory that `hone` shares with every process of the application. It starts as
// zeros and has no locks, so a process may die at any moment and lose nothing that it has counted.
class CallLog {
 public:
  static constexpr std::size_t kCapacity = std::size_t{1} << 17;
  static constexpr std::uint64_t kMark = 0x32'67'6f'6c'65'6e'6f'68;  // "honelog2"

  std::uint64_t mark;
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> failed_products;
  std::atomic<std::uint64_t> winners_applied;
  std::atomic<bool> has_warned;

  // A call that finds no room is counted in `calls` alone.
  void count(const char* routine, const Shape& shape, const std::array<std::int64_t, 3>& leading,
             Outcome outcome) {
    constexpr std::size_t kMostProbes = 64;
    ++calls;
    const std::uint64_t key = key_of(routine, shape);
    for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
      Slot& slot = slots_[(key / 2 + probe) % kCapacity];
      if (std::uint64_t found = 0; slot.key.compare_exchange_strong(found, key)) {
        std::strncpy(slot.first.routine.data(), routine, slot.first.routine.size() - 1);
        slot.first.shape = shape;
        slot.first.leading = leading;
        slot.is_filled = true;
      } else if (found != key) {
        continue;
      }
      ++slot.calls;
      if (outcome == Outcome::kServed) ++slot.served;
      if (outcome != Outcome::kServed) slot.otherwise = outcome;
      return;
    }
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (!slot.is_filled || slot.calls == 0) continue;
      visit(Tally{slot.first.routine, slot.first.shape, slot.first.leading, slot.calls, slot.served,
                  slot.otherwise});
    }
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> key;
    std::atomic<bool> is_filled;
    std::atomic<Outcome> otherwise;
    std::atomic<std::uint64_t> calls;
    std::atomic<std::uint64_t> served;
    Tally first;
  };

  // Never 0, and long enough to stand for the routine and shape.
  static std::uint64_t key_of(const char* routine, const Shape& shape) {
    std::uint64_t key = 0;
    const auto mix = [&key](std::int64_t value) {
      key = (key + static_cast<std::uint64_t>(value) + 1) * 0x9e3779b97f4a7c15;
      key ^= key >> 29;
    };
    for (const std::int64_t value : {static_cast<std::int64_t>(shape.precision), shape.m, shape.n,
                                     shape.k, shape.batch, shape.transpose_a, shape.transpose_b}) {
      mix(value);
    }
    for (; *routine != '\0'; ++routine) mix(*routine);
    return key | 1;
  }

  std::array<Slot, kCapacity> slots_;
};

}  // namespace hone::preload
