#include "tuner/tuning/surroundings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/problem_choice.hpp"

namespace hone {
namespace {

using Point = std::vector<std::int64_t>;  // a size for each dimension

// The next size that common tiles divide, where a library is at its best.
std::int64_t round_size(std::int64_t size) {
  constexpr std::int64_t kTile = 128;
  if (size > kTile) return (size + kTile - 1) / kTile * kTile;
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size)));
}

// It passes through the problems' own sizes, less those that lie close together.
std::set<std::int64_t> axis_through(const std::vector<Point>& centres, std::size_t dimension,
                                    std::int64_t least) {
  std::set<std::int64_t, std::greater<>> own;
  for (const Point& centre : centres) own.insert(centre[dimension]);
  std::set<std::int64_t> axis = {2 * *own.begin(), 8 * *own.begin()};
  for (const std::int64_t size : own) {
    if (2 * size <= *axis.begin()) axis.insert(size);
  }
  axis.insert(least);
  for (auto size = std::prev(axis.end()); size != axis.begin(); --size) {
    if (*size > 4 * *std::prev(size)) axis.insert(round_size((*size + 3) / 4));
  }
  return axis;
}

// Whether two problems differ in nothing else.
bool is_varied(std::vector<Point> centres, std::size_t dimension) {
  const std::size_t distinct = std::set(centres.begin(), centres.end()).size();
  for (Point& centre : centres) centre[dimension] = 0;
  return std::set(centres.begin(), centres.end()).size() < distinct;
}

struct Prospect {
  Point point;
  double seconds = 0;  // of a run there, as a guess
  double remoteness = 1;
};

// The points near any of the problems, with the cheap and the close ones first.
std::vector<Prospect> prospects_near(std::vector<Prospect> prospects,
                                     const std::vector<std::int64_t>& least) {
  std::vector<Point> centres(prospects.size());
  std::ranges::transform(prospects, centres.begin(), &Prospect::point);
  for (std::size_t i = 0; i < least.size(); ++i) {
    const std::set<std::int64_t> axis = axis_through(centres, i, least[i]);
    const double weight = is_varied(centres, i) ? 1 : 3;
    for (Prospect from : std::exchange(prospects, {})) {
      const auto own = static_cast<double>(from.point[i]);
      for (const std::int64_t size : axis) {
        const double ratio = static_cast<double>(from.point[i] = size) / own;
        if (ratio < 1.0 / 32 || ratio > 16) continue;
        prospects.push_back({from.point, from.seconds * ratio,
                             from.remoteness * (1 + weight * std::abs(std::log2(ratio)))});
      }
    }
  }
  constexpr double kLeastSeconds = 0.001;  // that timing takes anywhere
  std::ranges::stable_sort(prospects, {}, [](const Prospect& one) {
    return (one.seconds + kLeastSeconds) * one.remoteness;
  });
  return prospects;
}

// `kind` has the flags' values, and each dimension's least size with a minus.
std::vector<NamedValues> points_around(const TaskPlan& plan, const NamedValues& kind,
                                       const std::vector<std::size_t>& problems) {
  constexpr std::size_t kMostPoints = 600;
  const auto sizes_at = [&](const Point& point) {
    NamedValues sizes = kind;
    auto next = point.begin();
    for (auto& size : sizes) size.second = size.second < 0 ? *next++ : size.second;
    return sizes;
  };
  std::vector<std::int64_t> least;
  std::vector<Prospect> centres(problems.size());
  for (const auto& [name, value] : kind) {
    if (value >= 0) continue;
    least.push_back(-value);
    for (std::size_t i = 0; i < problems.size(); ++i)
      centres[i].point.push_back(round_size(plan.problems[problems[i]].sizes.at(name)));
  }
  double longest_s = kLongestUsualSeconds;
  // A thin product is little work, but its matrices can take gigabytes.
  std::int64_t most_bytes = 2048 * kMebibyte;
  for (Prospect& centre : centres) {
    most_bytes = std::max(most_bytes, 8 * worker_bytes(*plan.workload, sizes_at(centre.point)));
    centre.seconds = likely_seconds(*plan.workload, sizes_at(centre.point), plan.device);
    longest_s = std::max(longest_s, 8 * centre.seconds);
  }
  std::vector<NamedValues> points;
  std::set<Point> seen;
  for (const Prospect& prospect : prospects_near(centres, least)) {
    if (prospect.seconds > longest_s || !seen.insert(prospect.point).second) continue;
    if (seen.size() > kMostPoints) break;
    const NamedValues sizes = sizes_at(prospect.point);
    if (!why_impossible(*plan.workload, sizes, plan.device) &&
        worker_bytes(*plan.workload, sizes) <= std::min(most_bytes, plan.memory_bytes() / 4))
      points.push_back(sizes);
  }
  return points;
}

}  // namespace

std::vector<Grid> grids_around(const TaskPlan& plan) {
  std::map<NamedValues, std::vector<std::size_t>> kinds;
  for (std::size_t i = plan.row_count; i-- > 0;) {
    NamedValues kind;
    for (const auto& [name, usual] : plan.workload->family.sizes) {
      const std::int64_t size = plan.problems[i].sizes.at(name);
      // A count that is usually 1, such as that of a batch, makes another kind when it is more.
      kind[name] = usual > 1 ? -1 : usual == 1 && size > 1 ? -2 : size;
    }
    kinds[kind].push_back(i);
  }
  std::vector<Grid> grids;
  grids.reserve(kinds.size());
  for (const auto& [kind, problems] : kinds)
    grids.push_back({problems, points_around(plan, kind, problems)});
  return grids;
}

}  // namespace hone
