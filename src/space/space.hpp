#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "base/values.hpp"

namespace hone {

struct Dimension {
  std::string name;
  std::vector<std::int64_t> values;  // ascending, not empty

  // The place of the first value that is at least `value`, else of the last.
  std::size_t index_of(std::int64_t value) const;
};

struct Rule {
  std::string description;  // for the user, such as "the device's 48 KiB of local memory"
  std::vector<std::size_t> dimensions;  // the only ones that `holds` reads
  std::function<bool(const Configuration&)> holds;
};

// The values that each parameter takes in these configurations.
std::vector<Dimension> dimensions_of(const std::vector<std::string>& names,
                                     const std::vector<Configuration>& configurations);

// The configurations worth trying. It is never written out, since it may hold billions.
class Space {
 public:
  // The cross product of the values, less what a rule forbids.
  Space(std::vector<Dimension> dimensions, std::vector<Rule> rules);
  // Exactly these members, as in a recorded space.
  Space(const std::vector<std::string>& names, std::vector<Configuration> members);

  const std::vector<Dimension>& dimensions() const;

  // Whether the rules allow it. Its values need not be in the lists, as another device's row.
  bool allows(const Configuration& configuration) const;

  // The first member, or the one after `previous`; the last dimension changes fastest. Throws if
  // members lie so far apart that the next cannot be found in a few seconds.
  std::optional<Configuration> next(const std::optional<Configuration>& previous) const;

  // All members, if there are at most `limit` and they are quick to find.
  std::optional<std::vector<Configuration>> list(std::size_t limit) const;

  // Exact for small spaces.
  double estimated_size() const;

  // A random member; nothing if the space is empty. In a large space every value gets a share of
  // the draws, however few members have it.
  std::optional<Configuration> sample(Random& random) const;

  // A member that has `wish`'s value in dimension `kept` and is otherwise like it, if one is quick
  // to find.
  std::optional<Configuration> repair(const Configuration& wish, std::size_t kept,
                                      Random& random) const;

  // If the space is empty, the description of the rule that leaves it so. A space in which millions
  // of tries find no member counts as empty.
  std::optional<std::string> why_empty() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// How many evaluations a search needs in a space that is too large to try a good part of. The
// search stops by this number, and a result is judged by it.
double evaluations_for_large_space(double members);

}  // namespace hone
