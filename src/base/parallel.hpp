#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <future>
#include <vector>

#include "base/os/system.hpp"

namespace hone {

// Calls `task` for each index below `count`, on several cores. Rethrows what the lowest index
// threw.
inline void for_each_index(std::size_t count, const std::function<void(std::size_t)>& task) {
  constexpr std::size_t kMostThreads = 8;  // each holds a whole file or table in memory
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        errors[i] = std::current_exception();
      }
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < std::min({count, os::core_count(), kMostThreads}); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (const std::future<void>& other : others) other.wait();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace hone
