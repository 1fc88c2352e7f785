#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "tuner/search/trials.hpp"

namespace hone {

// The configurations in which one parameter has one value.
struct Niche {
  std::size_t dimension = 0;
  std::int64_t value = 0;
  std::size_t leader = 0;  // the fastest trial in it
  double time_ms = 0;
  std::size_t idle_visits = 0;  // since its leader last became clearly faster
};

// In a large space the best of one region hides a better one that is several changes away, with
// slower configurations between. Improving each value's own best crosses that valley.
class Niches {
 public:
  void add(const Configuration& values, std::size_t trial, double time_ms);

  // The one most worth improving, if any is not part of the best region.
  std::optional<Niche> visit(double best_ms);

 private:
  std::map<std::pair<std::size_t, std::int64_t>, Niche> niches_;
};

// The configurations in which two parameters with the same list have traded the values that they
// have in the best. A tile on its side may be the better one, but single moves reach it only over
// tiles that are too large or too small.
struct Mirror {
  std::vector<std::size_t> dimensions;
  Configuration entry;  // the best, with the two traded
  const Trial* leader = nullptr;
};

bool agree_in(const std::vector<std::size_t>& dimensions, const Configuration& a,
              const Configuration& b);

// The one most worth improving, if there is any.
std::optional<Mirror> choose_mirror(const Space& space, const Trials& trials, Random& random);

}  // namespace hone
