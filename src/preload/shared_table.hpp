#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace hone::preload {

// A hash that is never 0, and long enough to stand for what went into it.
class TableKey {
 public:
  void add(std::uint64_t value) {
    bits_ = (bits_ + value + 1) * 0x9e3779b97f4a7c15;
    bits_ ^= bits_ >> 29;
  }
  void add(std::string_view text) {
    for (const char c : text) add(static_cast<unsigned char>(c));
  }
  std::uint64_t value() const { return bits_ | 1; }

 private:
  std::uint64_t bits_ = 0;
};

// A hash table in memory that `hone` shares with every process of the application. It starts as
// zeros and has no locks, so a process may die at any moment and lose nothing that it has counted.
template <typename Entry, std::size_t kCapacity>
class SharedTable {
 public:
  // `fill` sets up a new entry. Null if there is no room, or `most` entries exist already.
  template <typename Fill>
  Entry* find(TableKey key, Fill fill, std::size_t most = kCapacity) {
    constexpr std::size_t kMostProbes = 64;
    for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
      Slot& slot = slots_[(key.value() / 2 + probe) % kCapacity];
      std::uint64_t found = slot.key;
      if (found == 0 && size_ >= most) break;
      if (found == 0 && slot.key.compare_exchange_strong(found, key.value())) {
        ++size_;
        fill(slot.entry);
        slot.is_filled = true;
        return &slot.entry;
      }
      if (found == key.value()) return &slot.entry;
    }
    return nullptr;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; size_ > 0 && i < kCapacity; ++i) {
      if (slots_[i].is_filled) visit(slots_[i].entry);
    }
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> key;
    std::atomic<bool> is_filled;
    Entry entry;
  };

  std::atomic<std::size_t> size_;
  std::array<Slot, kCapacity> slots_;
};

}  // namespace hone::preload
