#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "space/space.hpp"

namespace hone {

// A configuration as the timing model sees it. Two points differ in a feature by the square of
// the difference, but by 1 at most.
using Point = std::vector<float>;

// Describes each parameter by how large its value is, by which value it is, and by whether it is a
// power of two, since hardware favours those.
class Features {
 public:
  explicit Features(std::vector<Dimension> dimensions);

  // Also takes values that are not in the lists.
  Point of(const Configuration& configuration) const;

  // How large a point's values are: each parameter adds 0 for its least and 1 for its greatest.
  float bulk_of(const Point& point) const;

  // How much each feature is taken to matter before anything is measured.
  const std::vector<double>& usual_weights() const { return usual_weights_; }

 private:
  enum class Kind : std::uint8_t { kSize, kIdentity, kPowerOfTwo };
  struct Feature {
    std::size_t dimension;
    Kind kind;
  };

  std::vector<Dimension> dimensions_;
  std::vector<Feature> features_;
  std::vector<double> usual_weights_;
};

// Points stored feature by feature, so that loops over them vectorise.
class PointSet {
 public:
  void add(const Point& point);
  Point at(std::size_t index) const;
  const std::vector<float>& column(std::size_t feature) const { return columns_[feature]; }
  std::size_t size() const { return size_; }

 private:
  std::vector<std::vector<float>> columns_;
  std::size_t size_ = 0;
};

}  // namespace hone
