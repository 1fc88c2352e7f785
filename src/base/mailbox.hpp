#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace hone {

// A queue between threads.
template <typename Item>
class Mailbox {
 public:
  void put(Item item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    filled_.notify_one();
  }

  std::optional<Item> take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    if (!filled_.wait_for(lock, patience, [&] { return !items_.empty(); })) return std::nullopt;
    Item item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  Item take() {
    while (true) {
      if (auto item = take(std::chrono::hours(1))) return std::move(*item);
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Item> items_;
};

// Cuts what `read` returns into whole lines, until it returns nothing.
template <typename Read, typename Handle>
void for_each_line(Read read, Handle handle) {
  std::string pending;
  for (std::string bytes; !(bytes = read()).empty();) {
    pending += bytes;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending.find('\n', start)) != std::string::npos;) {
      handle(pending.substr(start, end - start));
      start = end + 1;
    }
    pending.erase(0, start);
  }
}

}  // namespace hone
