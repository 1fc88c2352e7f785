#include <functional>
#include <set>
#include <utility>

#include "tuner/search/search.hpp"

namespace hone {
namespace {

using Tried = std::set<Configuration>;

// Proposes whatever `draw` gives that has not been tried, whatever the times are.
class PlainSearch final : public Search {
 public:
  using Draw = std::function<std::optional<Configuration>(const Tried&)>;

  explicit PlainSearch(Draw draw) : draw_(std::move(draw)) {}

  std::optional<Configuration> propose() override {
    while (std::optional<Configuration> configuration = draw_(tried_)) {
      if (tried_.insert(*configuration).second) return configuration;
    }
    return std::nullopt;
  }

  void observe(const Configuration& configuration, const Observation& /*observation*/) override {
    reserve(configuration);
  }

  void reserve(const Configuration& configuration) override { tried_.insert(configuration); }

 private:
  Draw draw_;
  Tried tried_;
};

// Once samples keep repeating, little is left, and only a list can find all of it.
struct RandomDraw {
  Space space;
  Random random;
  std::optional<std::vector<Configuration>> rest = {};

  std::optional<Configuration> operator()(const Tried& tried) {
    constexpr std::size_t kMostRepeats = 100;
    constexpr std::size_t kMostListed = 1'000'000;
    // A resumed search first draws again all that it drew before.
    const std::size_t most_repeats = kMostRepeats + 2 * tried.size();
    for (std::size_t repeat = 0; !rest && repeat < most_repeats; ++repeat) {
      std::optional<Configuration> member = space.sample(random);
      if (!member || !tried.contains(*member)) return member;
    }
    if (!rest) {
      rest = space.list(kMostListed).value_or(std::vector<Configuration>());
      random.shuffle(*rest);
    }
    if (rest->empty()) return std::nullopt;
    Configuration member = std::move(rest->back());
    rest->pop_back();
    return member;
  }
};

}  // namespace

std::unique_ptr<Search> make_search(SearchMode mode, Space space, std::uint64_t seed) {
  if (mode == SearchMode::kExhaustive) return make_exhaustive_search(std::move(space));
  return (mode == SearchMode::kRandom ? make_random_search : make_model_search)(std::move(space),
                                                                                seed);
}

std::unique_ptr<Search> make_exhaustive_search(Space space) {
  return std::make_unique<PlainSearch>(
      [space = std::move(space), last = std::optional<Configuration>()](const Tried&) mutable {
        std::optional<Configuration> member = space.next(last);
        if (member) last = member;
        return member;
      });
}

std::unique_ptr<Search> make_random_search(Space space, std::uint64_t seed) {
  return std::make_unique<PlainSearch>(RandomDraw{std::move(space), Random(seed)});
}

std::unique_ptr<Search> make_list_search(std::vector<Configuration> configurations) {
  return std::make_unique<PlainSearch>(
      [list = std::move(configurations), next = std::size_t{0}](const Tried&) mutable {
        return next < list.size() ? std::optional(list[next++]) : std::nullopt;
      });
}

}  // namespace hone
