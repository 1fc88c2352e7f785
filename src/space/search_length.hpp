#pragma once

#include <algorithm>
#include <cmath>

namespace hone {

// How many evaluations a search needs in a space that is too large to try a good part of. The
// search stops by this number, and a result is judged by it.
inline double evaluations_for_large_space(double members) {
  const double bits = std::log2(std::max(members, 1.0));
  return 30 + std::min(std::pow(bits, 4) / 300, 18 * bits);
}

}  // namespace hone
