#include "space/backtracking.hpp"

#include <algorithm>
#include <numeric>

namespace hone {
namespace {

constexpr std::uint64_t kEveryDimension = ~std::uint64_t{0};

std::uint64_t bit_of(std::size_t dimension) {
  return std::uint64_t{1} << (dimension % 64);
}

WalkOrder order_of(std::span<const Dimension> dimensions, std::span<const Rule> rules,
                   const std::vector<std::size_t>& indices) {
  WalkOrder order;
  std::vector<std::size_t> depth_of(indices.size());
  for (const std::size_t index : indices) {
    depth_of[index] = order.size();
    order.push_back({index, &dimensions[index], {}});
  }
  if (order.empty()) return order;
  // Rules of one step keep their order, so that one may guard the next against dividing by zero.
  for (const Rule& rule : rules) {
    std::size_t depth = 0;
    for (const std::size_t index : rule.dimensions) depth = std::max(depth, depth_of[index]);
    order[depth].rules.push_back(&rule);
  }
  return order;
}

// Each rule votes for the dimensions that it still waits for, the more so the fewer they are.
std::size_t most_wanted(std::span<const Rule> rules, const std::vector<bool>& placed) {
  std::vector<double> votes(placed.size());
  for (const Rule& rule : rules) {
    const auto missing = static_cast<double>(
        std::ranges::count_if(rule.dimensions, [&](std::size_t index) { return !placed[index]; }));
    if (missing == 0) continue;
    for (const std::size_t index : rule.dimensions) votes[index] += 1 / (missing * missing);
  }
  for (std::size_t index = 0; index < placed.size(); ++index) {
    if (placed[index]) votes[index] = -1;
  }
  return static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace

WalkOrder order_as_listed(std::span<const Dimension> dimensions, std::span<const Rule> rules) {
  std::vector<std::size_t> indices(dimensions.size());
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return order_of(dimensions, rules, indices);
}

WalkOrder order_to_prune(std::span<const Dimension> dimensions, std::span<const Rule> rules,
                         std::optional<std::size_t> first) {
  std::vector<std::size_t> indices;
  std::vector<bool> placed(dimensions.size());
  const auto place = [&](std::size_t index) {
    if (!placed[index]) indices.push_back(index);
    placed[index] = true;
  };
  if (first) place(*first);
  for (std::size_t index = 0; index < dimensions.size(); ++index) {
    if (dimensions[index].values.size() == 1) place(index);
  }
  while (indices.size() < dimensions.size()) place(most_wanted(rules, placed));
  return order_of(dimensions, rules, indices);
}

Walk::Walk(const WalkOrder& order, std::size_t effort)
    : order_(order),
      effort_(static_cast<std::int64_t>(effort)),
      values_(order.size()),
      starts_(order.size()) {}

Walk& Walk::around(const Configuration& wish, Random& random) {
  for (const WalkStep& step : order_) {
    starts_[step.index] = step.dimension->index_of(wish[step.index]);
  }
  downwards_first_ = random.next();
  return *this;
}

std::optional<Configuration> Walk::first(const std::optional<Configuration>& previous) {
  previous_ = previous;
  std::optional<Configuration> found;
  visit([&](const Configuration& member) {
    found = member;
    return false;
  });
  return found;
}

Walk::Culprits Walk::descend(std::size_t depth, bool resuming, const Visitor& visitor) {
  if (depth == order_.size()) {
    if (!resuming) stopped_ = !visitor(values_);
    return kEveryDimension;
  }
  const WalkStep& step = order_[depth];
  const std::vector<std::int64_t>& values = step.dimension->values;
  Culprits culprits = resuming ? kEveryDimension : 0;
  std::size_t turn = resuming ? step.dimension->index_of((*previous_)[step.index]) : 0;
  for (; turn < values.size(); ++turn) {
    if (stopped_ || --effort_ <= 0) return kEveryDimension;
    const std::int64_t value = values_[step.index] = values[choice(step, turn)];
    std::optional<Culprits> cause = broken_rule(step);
    if (!cause) cause = descend(depth + 1, resuming && value == (*previous_)[step.index], visitor);
    if ((*cause & bit_of(step.index)) == 0) return *cause;
    culprits |= *cause;
  }
  return culprits;
}

std::optional<Walk::Culprits> Walk::broken_rule(const WalkStep& step) {
  for (const Rule* rule : step.rules) {
    --effort_;
    if (rule->holds(values_)) continue;
    Culprits culprits = 0;
    for (const std::size_t index : rule->dimensions) culprits |= bit_of(index);
    return culprits;
  }
  return std::nullopt;
}

// The start, then to either side in turn, then on along the side that has values left.
std::size_t Walk::choice(const WalkStep& step, std::size_t turn) const {
  const std::size_t start = starts_[step.index];
  const std::size_t last = step.dimension->values.size() - 1;
  if (turn > 2 * start) return turn;
  if (turn > 2 * (last - start)) return last - turn;
  const bool down = (turn % 2 == 1) == ((downwards_first_ & bit_of(step.index)) != 0);
  return down ? start - (turn + 1) / 2 : start + (turn + 1) / 2;
}

double probe_size(const WalkOrder& order, Random& random) {
  Configuration values(order.size());
  double size = 1;
  for (const WalkStep& step : order) {
    std::vector<std::int64_t> allowed;
    for (const std::int64_t value : step.dimension->values) {
      values[step.index] = value;
      if (std::ranges::all_of(step.rules, [&](const Rule* rule) { return rule->holds(values); })) {
        allowed.push_back(value);
      }
    }
    if (allowed.empty()) return 0;
    values[step.index] = allowed[random.below(allowed.size())];
    size *= static_cast<double>(allowed.size());
  }
  return size;
}

}  // namespace hone
