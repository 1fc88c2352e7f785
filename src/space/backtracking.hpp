#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "space/space.hpp"

namespace hone {

// An order in which to give dimensions their values, with each rule at the first step that can
// check it. It refers to the dimensions and rules that it was made from.
struct WalkStep {
  std::size_t index;
  const Dimension* dimension;
  std::vector<const Rule*> rules;
};
using WalkOrder = std::vector<WalkStep>;

// The dimensions as they stand, so that members come in sorted order.
WalkOrder order_as_listed(std::span<const Dimension> dimensions, std::span<const Rule> rules);

// An order that lets rules prune early, from `first` if that is given.
WalkOrder order_to_prune(std::span<const Dimension> dimensions, std::span<const Rule> rules,
                         std::optional<std::size_t> first = std::nullopt);

// One depth-first pass over a space. From a dead end it goes straight back to a dimension that had
// a part in it, so a contradiction among late dimensions is not met again for every early value.
class Walk {
 public:
  using Visitor = std::function<bool(const Configuration&)>;  // returns whether to go on

  // `effort` bounds the number of values and rules tried.
  Walk(const WalkOrder& order, std::size_t effort);

  // Tries each dimension's values outwards from those of `wish`, instead of upwards.
  Walk& around(const Configuration& wish, Random& random);

  void visit(const Visitor& visitor) { descend(0, previous_.has_value(), visitor); }
  // The first member, or the one after `previous`.
  std::optional<Configuration> first(const std::optional<Configuration>& previous = {});

  bool gave_up() const { return effort_ <= 0; }

 private:
  // One bit for each dimension. Past 64 they share bits, which only shortens the jumps.
  using Culprits = std::uint64_t;

  Culprits descend(std::size_t depth, bool resuming, const Visitor& visitor);
  std::optional<Culprits> broken_rule(const WalkStep& step);
  std::size_t choice(const WalkStep& step, std::size_t turn) const;

  const WalkOrder& order_;
  std::int64_t effort_;
  Configuration values_;
  std::vector<std::size_t> starts_;
  std::uint64_t downwards_first_ = 0;
  std::optional<Configuration> previous_;
  bool stopped_ = false;
};

// Knuth's estimate of the number of members, from one random path. Its mean is the true number.
double probe_size(const WalkOrder& order, Random& random);

}  // namespace hone
