#include "tuner/search/candidates.hpp"

#include <algorithm>
#include <utility>

namespace hone {
namespace {

// How far along a long value list a move reaches.
constexpr std::size_t kMoveReach = 16;
// More would find the very corners of the space, which are seldom of use.
constexpr std::size_t kFarCandidates = 40;

void add_multiple(std::vector<float>& sums, double factor, const std::vector<float>& terms) {
  const auto narrow = static_cast<float>(factor);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += narrow * terms[i];
}

// Another value of the list, more often than not the next one up or down.
std::int64_t other_value(const Dimension& dimension, std::int64_t value, Random& random) {
  const std::size_t count = dimension.values.size();
  const std::size_t index = dimension.index_of(value);
  if (random.below(3) == 0) return dimension.values[(index + 1 + random.below(count - 1)) % count];
  const bool up = index == 0 || (index + 1 < count && random.below(2) == 0);
  return dimension.values[up ? index + 1 : index - 1];
}

}  // namespace

CandidateBlock::CandidateBlock(std::vector<Configuration> configurations, const Features& features)
    : configurations_(std::move(configurations)), uncertainties_(configurations_.size(), 1) {
  for (const Configuration& configuration : configurations_) {
    const Point point = features.of(configuration);
    points_.add(point);
    bulks_.push_back(features.bulk_of(point));
  }
}

void CandidateBlock::follow(const TimingModel& model) {
  for (std::size_t i = rows_.size(); i < model.points().size(); ++i) {
    const std::vector<double>& factor = model.factor_row(i);
    std::vector<float> row = model.similarities(model.points().at(i), points_);
    for (std::size_t j = 0; j < i; ++j) add_multiple(row, -factor[j], rows_[j]);
    const auto scale = static_cast<float>(1 / factor[i]);
    for (std::size_t k = 0; k < row.size(); ++k) {
      row[k] *= scale;
      uncertainties_[k] -= row[k] * row[k];
    }
    rows_.push_back(std::move(row));
  }
}

std::vector<float> CandidateBlock::means(const std::vector<double>& residuals, double level) const {
  std::vector<float> sums(configurations_.size(), static_cast<float>(level));
  for (std::size_t i = 0; i < residuals.size(); ++i) add_multiple(sums, residuals[i], rows_[i]);
  return sums;
}

std::optional<Configuration> far_from(const Trials& trials, const Space& space,
                                      const Features& features, Random& random) {
  std::vector<Configuration> members;
  for (std::size_t i = 0; i < kFarCandidates; ++i) {
    std::optional<Configuration> member = space.sample(random);
    if (!member) break;
    if (!trials.contains(*member)) members.push_back(std::move(*member));
  }
  if (members.empty()) return std::nullopt;
  TimingModel model(features);
  for (std::size_t i = 0; i < trials.size(); ++i) model.add(features.of(trials[i].values));
  CandidateBlock block(std::move(members), features);
  block.follow(model);
  const std::vector<float>& doubts = block.uncertainties();
  const auto furthest = std::ranges::max_element(doubts) - doubts.begin();
  return block.configurations()[static_cast<std::size_t>(furthest)];
}

std::vector<Configuration> single_moves(const Space& space, const Configuration& centre,
                                        Random& random) {
  std::vector<Configuration> moves;
  for (std::size_t index = 0; index < centre.size(); ++index) {
    const Dimension& dimension = space.dimensions()[index];
    const std::size_t own = dimension.index_of(centre[index]);
    const std::size_t end = std::min(own + kMoveReach + 1, dimension.values.size());
    Configuration wish = centre;
    for (std::size_t place = own - std::min(own, kMoveReach); place < end; ++place) {
      wish[index] = dimension.values[place];
      if (wish[index] == centre[index]) continue;
      if (auto member = space.repair(wish, index, random)) moves.push_back(std::move(*member));
    }
  }
  return moves;
}

std::vector<Configuration> joint_moves(const Space& space, const Configuration& centre,
                                       std::size_t count, Random& random) {
  std::vector<std::size_t> movable;
  for (std::size_t index = 0; index < centre.size(); ++index) {
    if (space.dimensions()[index].values.size() > 1) movable.push_back(index);
  }
  std::vector<Configuration> moves;
  for (std::size_t move = 0; move < count && !movable.empty(); ++move) {
    Configuration wish = centre;
    std::size_t index = 0;
    for (std::size_t changes = 2 + random.below(2); changes > 0; --changes) {
      index = movable[random.below(movable.size())];
      wish[index] = other_value(space.dimensions()[index], centre[index], random);
    }
    if (auto member = space.repair(wish, index, random)) moves.push_back(std::move(*member));
  }
  return moves;
}

}  // namespace hone
