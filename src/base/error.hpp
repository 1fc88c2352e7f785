#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace hone {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInterrupted = 130;

// A failure whose message is one sentence for the user.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The command line is at fault.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace hone
