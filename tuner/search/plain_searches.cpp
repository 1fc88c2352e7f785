#include <set>
#include <utility>

#include "tuner/search/search.hpp"

namespace hone {
namespace {

// Proposes whatever `draw` gives that has not been tried, whatever the times are.
class PlainSearch : public Search {
 public:
  std::optional<Configuration> propose() override {
    while (std::optional<Configuration> configuration = draw()) {
      if (tried_.insert(*configuration).second) return configuration;
    }
    return std::nullopt;
  }

  void observe(const Configuration& configuration, const Observation& /*observation*/) override {
    reserve(configuration);
  }

  void reserve(const Configuration& configuration) override { tried_.insert(configuration); }

 protected:
  virtual std::optional<Configuration> draw() = 0;
  bool was_tried(const Configuration& configuration) const {
    return tried_.contains(configuration);
  }
  std::size_t tried_count() const { return tried_.size(); }

 private:
  std::set<Configuration> tried_;
};

class ExhaustiveSearch final : public PlainSearch {
 public:
  explicit ExhaustiveSearch(Space space) : space_(std::move(space)) {}

 private:
  std::optional<Configuration> draw() override {
    std::optional<Configuration> member = space_.next(last_);
    if (member) last_ = member;
    return member;
  }

  Space space_;
  std::optional<Configuration> last_;
};

class ListSearch final : public PlainSearch {
 public:
  explicit ListSearch(std::vector<Configuration> list) : list_(std::move(list)) {}

 private:
  std::optional<Configuration> draw() override {
    if (next_ == list_.size()) return std::nullopt;
    return list_[next_++];
  }

  std::vector<Configuration> list_;
  std::size_t next_ = 0;
};

class RandomSearch final : public PlainSearch {
 public:
  RandomSearch(Space space, std::uint64_t seed) : space_(std::move(space)), random_(seed) {}

 private:
  static constexpr std::size_t kMostRepeats = 100;
  static constexpr std::size_t kMostListed = 1'000'000;

  // Once samples keep repeating, little is left, and only a list can find all of it.
  std::optional<Configuration> draw() override {
    // A resumed search first draws again all that it drew before.
    const std::size_t most_repeats = kMostRepeats + 2 * tried_count();
    for (std::size_t repeat = 0; !rest_ && repeat < most_repeats; ++repeat) {
      std::optional<Configuration> member = space_.sample(random_);
      if (!member || !was_tried(*member)) return member;
    }
    if (!rest_) {
      rest_ = space_.list(kMostListed).value_or(std::vector<Configuration>());
      random_.shuffle(*rest_);
    }
    if (rest_->empty()) return std::nullopt;
    Configuration member = std::move(rest_->back());
    rest_->pop_back();
    return member;
  }

  Space space_;
  Random random_;
  std::optional<std::vector<Configuration>> rest_;
};

}  // namespace

std::unique_ptr<Search> make_search(SearchMode mode, Space space, std::uint64_t seed) {
  if (mode == SearchMode::kExhaustive) return make_exhaustive_search(std::move(space));
  return (mode == SearchMode::kRandom ? make_random_search : make_model_search)(std::move(space),
                                                                                seed);
}

std::unique_ptr<Search> make_exhaustive_search(Space space) {
  return std::make_unique<ExhaustiveSearch>(std::move(space));
}

std::unique_ptr<Search> make_random_search(Space space, std::uint64_t seed) {
  return std::make_unique<RandomSearch>(std::move(space), seed);
}

std::unique_ptr<Search> make_list_search(std::vector<Configuration> configurations) {
  return std::make_unique<ListSearch>(std::move(configurations));
}

}  // namespace hone
