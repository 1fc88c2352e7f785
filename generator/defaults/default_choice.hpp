#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/values.hpp"

namespace hone {

// What one device measured for one table.
struct DeviceTimings {
  std::map<Configuration, double> time_ms;
  std::set<Configuration> failed;
};

struct Vote {
  std::size_t device = 0;  // as DefaultChooser::add returned it
  double weight = 1;
};
using Votes = std::vector<Vote>;

// The weight of a device's vote on the default for the unknown architectures around `near`.
double neighbour_weight(const std::string& architecture, const std::string& near);

// Chooses the defaults of one table, for any groups of its devices. The order of devices does not
// matter. Not for use from several threads, since estimates are made when first needed.
class DefaultChooser {
 public:
  using Excluded = std::function<bool(const Configuration&)>;

  // With few devices in all, it can afford finer estimates.
  explicit DefaultChooser(std::size_t device_count = 0);
  DefaultChooser(DefaultChooser&& other) noexcept;
  DefaultChooser& operator=(DefaultChooser&& other) noexcept;
  ~DefaultChooser();

  // Returns the device's id: 0, then 1, and so on. Times that are not positive are left out.
  std::size_t add(const DeviceTimings& timings);

  // The configurations that some device timed and none failed on.
  std::vector<const Configuration*> candidates(const Votes& votes) const;

  // The candidate of least slowdown that `excluded` does not name, if there is one. An estimate
  // counts as a little slower than it is, so that measurements win.
  std::optional<Configuration> choose(const Votes& votes, const Excluded& excluded = {}) const;

  // `first` and up to `count` candidates in all. Each serves best the devices that the earlier ones
  // serve worst, or differs most from those once all devices are served well.
  std::vector<Configuration> shortlist(const Votes& votes, const Configuration& first,
                                       std::size_t count, const Excluded& excluded) const;

  // Estimated for devices that did not time it. Devices without any timing have no say.
  double slowdown(const Votes& votes, const Configuration& values) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hone
