#include "space/features.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hone {
namespace {

// Small weights make a smooth model, which carries a trend far from where it was measured.
constexpr double kSizeWeight = 0.33;
constexpr double kSwitchWeight = 0.13;
constexpr double kIdentityWeight = 0.003;
constexpr double kPowerOfTwoWeight = 0.05;

// Zero, which tends to mean "off", goes with them.
bool is_round(std::int64_t value) {
  return std::popcount(static_cast<std::uint64_t>(value)) <= 1;
}

// A value that is not in the list lies halfway between its neighbours, or one past the end.
float rank_in(const Dimension& dimension, std::int64_t value) {
  const std::size_t index = dimension.index_of(value);
  auto rank = static_cast<float>(index);
  if (value == dimension.values[index] &&
      kind_of(dimension.values.back()) == ValueKind::kFraction) {
    // The codes of fractions stand after all whole numbers, which is not their place by size.
    rank = static_cast<float>(std::ranges::count_if(dimension.values, [&](std::int64_t other) {
      return std::pair(value_number(other), other) < std::pair(value_number(value), value);
    }));
  }
  if (value == dimension.values[index]) return rank;
  if (value > dimension.values[index]) return rank + 1;
  return index == 0 ? -1.0F : rank - 0.5F;
}

}  // namespace

Features::Features(std::vector<Dimension> dimensions) : dimensions_(std::move(dimensions)) {
  for (std::size_t index = 0; index < dimensions_.size(); ++index) {
    const std::vector<std::int64_t>& values = dimensions_[index].values;
    const auto add = [&](Kind kind, double weight) {
      features_.push_back({index, kind});
      usual_weights_.push_back(weight);
    };
    if (values.size() == 2) add(Kind::kSize, kSwitchWeight);
    if (values.size() <= 2) continue;
    add(Kind::kSize, kSizeWeight);
    add(Kind::kIdentity, kIdentityWeight);
    if (std::ranges::any_of(values, is_round) && !std::ranges::all_of(values, is_round))
      add(Kind::kPowerOfTwo, kPowerOfTwoWeight);
  }
}

Point Features::of(const Configuration& configuration) const {
  Point point;
  point.reserve(features_.size());
  for (const auto& [index, kind] : features_) {
    const Dimension& dimension = dimensions_[index];
    const std::int64_t value = configuration[index];
    if (kind == Kind::kPowerOfTwo) {
      point.push_back(is_round(value) ? 1.0F : 0.0F);
    } else {
      const std::size_t steps = kind == Kind::kSize ? dimension.values.size() - 1 : 1;
      point.push_back(rank_in(dimension, value) / static_cast<float>(steps));
    }
  }
  return point;
}

float Features::bulk_of(const Point& point) const {
  float sum = 0;
  for (std::size_t i = 0; i < features_.size(); ++i) {
    if (features_[i].kind == Kind::kSize) sum += point[i];
  }
  return sum;
}

void PointSet::add(const Point& point) {
  columns_.resize(point.size());
  for (std::size_t feature = 0; feature < point.size(); ++feature) {
    columns_[feature].push_back(point[feature]);
  }
  ++size_;
}

Point PointSet::at(std::size_t index) const {
  Point point;
  point.reserve(columns_.size());
  for (const std::vector<float>& column : columns_) point.push_back(column[index]);
  return point;
}

}  // namespace hone
