#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/values.hpp"

namespace hone {

// What one device measured for one table. Each device has one vote.
struct DeviceTimings {
  std::map<Configuration, double> time_ms;
  std::set<Configuration> failed;
};

struct DefaultChoice {
  Configuration values;
  double slowdown = 1;          // the geometric mean against each device's best
  std::size_t measured_on = 0;  // how many of the devices timed it; the rest are estimated
};

// Chooses the defaults of one table, for any groups of its devices. The order of devices does not
// matter. Not for use from several threads, since estimates are made when first needed.
class DefaultChooser {
 public:
  using Excluded = std::function<bool(const Configuration&)>;

  DefaultChooser();
  DefaultChooser(DefaultChooser&& other) noexcept;
  DefaultChooser& operator=(DefaultChooser&& other) noexcept;
  ~DefaultChooser();

  // Returns the device's id: 0, then 1, and so on. Times that are not positive are left out.
  std::size_t add(const DeviceTimings& timings);

  // The configuration of least slowdown among those that a device timed, none failed on and
  // `excluded` does not name; nothing if there is no such. An estimate counts as a little slower
  // than it is, so that measurements win.
  std::optional<DefaultChoice> choose(const std::vector<std::size_t>& devices,
                                      const Excluded& excluded = {}) const;

  // Estimated for devices that did not time it. Members without any timing have no say.
  double slowdown(const std::vector<std::size_t>& devices, const Configuration& values) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hone
