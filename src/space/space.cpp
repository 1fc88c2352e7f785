#include "space/space.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "space/backtracking.hpp"

namespace hone {
namespace {

// Spaces up to this size are written out when they are made.
constexpr std::size_t kMostListedMembers = 20'000;

// Bounds on the values and rules tried, each of which takes some tens of nanoseconds.
constexpr std::size_t kListEffort = 4'000'000;
constexpr std::size_t kNextEffort = 50'000'000;
constexpr std::size_t kSampleEffort = 2'000;
constexpr std::size_t kRepairEffort = 400;

constexpr std::size_t kTrialSamples = 1'000;
constexpr std::size_t kEnoughTrialSamples = 100;
constexpr std::size_t kSizeProbes = 1'000;

void sort_and_deduplicate(std::vector<Configuration>& members) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

// Adds up to one more than `limit` members, and says whether those were all and within it.
bool collect_members(const WalkOrder& order, std::size_t limit,
                     std::vector<Configuration>& members) {
  Walk walk(order, kListEffort + 20 * std::min(limit, kNextEffort));
  walk.visit([&](const Configuration& member) {
    members.push_back(member);
    return members.size() <= limit;
  });
  return !walk.gave_up() && members.size() <= limit;
}

}  // namespace

std::size_t Dimension::index_of(std::int64_t value) const {
  const auto index = std::ranges::lower_bound(values, value) - values.begin();
  return std::min(static_cast<std::size_t>(index), values.size() - 1);
}

std::vector<Dimension> dimensions_of(const std::vector<std::string>& names,
                                     const std::vector<Configuration>& configurations) {
  std::vector<Dimension> dimensions;
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::set<std::int64_t> values;
    for (const Configuration& configuration : configurations) values.insert(configuration[index]);
    dimensions.push_back({names[index], {values.begin(), values.end()}});
  }
  return dimensions;
}

struct Space::State {
  std::vector<Dimension> dimensions;
  std::vector<Rule> rules;
  WalkOrder sorted_order;
  WalkOrder quick_order;
  std::vector<WalkOrder> orders_from;  // one that starts from each dimension

  std::vector<Configuration> known;  // sorted
  bool all_known = false;
  bool recorded = false;
  bool easy_to_draw = false;
  double size = 0;

  void survey();
  std::optional<Configuration> draw(Random& random) const;
  bool has_member_under(std::size_t rule_count) const;
};

void Space::State::survey() {
  sorted_order = order_as_listed(dimensions, rules);
  quick_order = order_to_prune(dimensions, rules);
  for (std::size_t index = 0; index < dimensions.size(); ++index) {
    orders_from.push_back(order_to_prune(dimensions, rules, index));
  }
  all_known = (dimensions.empty() && !has_member_under(rules.size())) ||
              collect_members(quick_order, kMostListedMembers, known);
  if (!all_known) {
    Random random(0);
    std::size_t drawn = 0;
    for (std::size_t trial = 0; trial < kTrialSamples && !easy_to_draw; ++trial) {
      const std::optional<Configuration> member = draw(random);
      if (!member) continue;
      known.push_back(*member);
      easy_to_draw = ++drawn == kEnoughTrialSamples;
    }
    for (std::size_t probe = 0; probe < kSizeProbes; ++probe) {
      size += probe_size(quick_order, random) / kSizeProbes;
    }
  }
  sort_and_deduplicate(known);
  all_known = all_known || known.empty();
  size = std::max(all_known ? 0 : size, static_cast<double>(known.size()));
}

std::optional<Configuration> Space::State::draw(Random& random) const {
  Configuration wish;
  for (const Dimension& dimension : dimensions) {
    wish.push_back(dimension.values[random.below(dimension.values.size())]);
  }
  const WalkOrder& order = orders_from[random.below(orders_from.size())];
  return Walk(order, kSampleEffort).around(wish, random).first();
}

bool Space::State::has_member_under(std::size_t rule_count) const {
  const std::span<const Rule> first_rules(rules.data(), rule_count);
  if (dimensions.empty()) {
    return std::ranges::all_of(first_rules, [](const Rule& rule) { return rule.holds({}); });
  }
  return Walk(order_to_prune(dimensions, first_rules), kListEffort).first().has_value();
}

Space::Space(std::vector<Dimension> dimensions, std::vector<Rule> rules) {
  const auto state = std::make_shared<State>();
  state->dimensions = std::move(dimensions);
  state->rules = std::move(rules);
  state->survey();
  state_ = state;
}

Space::Space(const std::vector<std::string>& names, std::vector<Configuration> members) {
  const auto state = std::make_shared<State>();
  sort_and_deduplicate(members);
  state->dimensions = dimensions_of(names, members);
  state->known = std::move(members);
  state->all_known = true;
  state->recorded = true;
  state->size = static_cast<double>(state->known.size());
  state_ = state;
}

const std::vector<Dimension>& Space::dimensions() const {
  return state_->dimensions;
}

bool Space::allows(const Configuration& configuration) const {
  if (state_->recorded) return std::ranges::binary_search(state_->known, configuration);
  return configuration.size() == state_->dimensions.size() &&
         std::ranges::all_of(state_->rules,
                             [&](const Rule& rule) { return rule.holds(configuration); });
}

std::optional<Configuration> Space::next(const std::optional<Configuration>& previous) const {
  if (state_->all_known) {
    const std::vector<Configuration>& known = state_->known;
    const auto found = previous ? std::ranges::upper_bound(known, *previous) : known.begin();
    if (found == known.end()) return std::nullopt;
    return *found;
  }
  Walk walk(state_->sorted_order, kNextEffort);
  std::optional<Configuration> member = walk.first(previous);
  if (!member && walk.gave_up()) {
    throw Error(
        "the constraints allow too few of the combinations to go through them in order; "
        "shorten the value lists or use another search");
  }
  return member;
}

std::optional<std::vector<Configuration>> Space::list(std::size_t limit) const {
  if (state_->known.size() > limit) return std::nullopt;
  if (state_->all_known) return state_->known;
  std::vector<Configuration> members;
  if (!collect_members(state_->quick_order, limit, members)) return std::nullopt;
  std::ranges::sort(members);
  return members;
}

double Space::estimated_size() const {
  return state_->size;
}

std::optional<Configuration> Space::sample(Random& random) const {
  if (state_->known.empty()) return std::nullopt;
  for (std::size_t trial = 0; state_->easy_to_draw && trial < kTrialSamples; ++trial) {
    if (std::optional<Configuration> member = state_->draw(random)) return member;
  }
  return state_->known[random.below(state_->known.size())];
}

std::optional<Configuration> Space::repair(const Configuration& wish, std::size_t kept,
                                           Random& random) const {
  if (state_->recorded) return allows(wish) ? std::optional(wish) : std::nullopt;
  std::optional<Configuration> member =
      Walk(state_->orders_from[kept], kRepairEffort).around(wish, random).first();
  if (member && (*member)[kept] != wish[kept]) return std::nullopt;
  return member;
}

std::optional<std::string> Space::why_empty() const {
  if (!state_->known.empty()) return std::nullopt;
  if (state_->rules.empty()) return "its list of members";
  // The shortest run of rules, from the first, that leaves nothing.
  std::size_t harmless = 0;
  std::size_t fatal = state_->rules.size();
  while (fatal - harmless > 1) {
    const std::size_t middle = (harmless + fatal) / 2;
    (state_->has_member_under(middle) ? harmless : fatal) = middle;
  }
  return state_->rules[fatal - 1].description;
}

double evaluations_for_large_space(double members) {
  const double bits = std::log2(std::max(members, 1.0));
  return 30 + std::min(std::pow(bits, 4) / 300, 18 * bits);
}

}  // namespace hone
