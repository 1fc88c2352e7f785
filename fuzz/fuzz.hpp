#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/error.hpp"

namespace hone::fuzz {

// Bad input may end in an Error. Any other exception is a finding.
template <typename Read>
int feed(const std::uint8_t* data, std::size_t size, Read read) {
  try {
    read(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace hone::fuzz
