#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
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

// The logarithm of a slowdown, in millionths. Whole numbers add up the same in any order.
using Loss = std::int64_t;

// Chooses the defaults of one table, for any groups of its devices. The order of devices does not
// matter. Not for use from several threads, since estimates are made when first needed.
class DefaultChooser {
 public:
  using Excluded = std::function<bool(const Configuration&)>;

  // With few devices in all, it can afford finer estimates.
  explicit DefaultChooser(std::size_t device_count = 0) : device_count_(device_count) {}
  DefaultChooser(const DefaultChooser&) = delete;
  DefaultChooser& operator=(const DefaultChooser&) = delete;

  // Returns the device's id: 0, then 1, and so on. Times that are not positive are left out.
  std::size_t add(const DeviceTimings& timings);

  // The configurations that some device timed and none failed on.
  std::vector<const Configuration*> candidates(const Votes& votes) const;

  // The candidate of least slowdown that `excluded` does not name, if there is one. An estimate
  // counts as a little slower than it is, so that measurements win.
  std::optional<Configuration> choose(const Votes& votes, const Excluded& excluded);

  // `first` and up to `count` candidates in all. Each serves best the devices that the earlier ones
  // serve worst, or differs most from those once all devices are served well.
  std::vector<Configuration> shortlist(const Votes& votes, const Configuration& first,
                                       std::size_t count, const Excluded& excluded) const;

  // Estimated for devices that did not time it. Devices without any timing have no say.
  double slowdown(const Votes& votes, const Configuration& values);

 private:
  using Estimate = std::function<Loss(const Configuration&)>;
  struct Voter {
    std::vector<std::pair<std::size_t, Loss>> losses;  // sorted by configuration id
    std::vector<std::size_t> failed;
    Loss mean_loss = 0;
    Estimate estimate;  // of its loss on what it did not time
  };
  struct Tally;
  struct Hash {
    std::size_t operator()(const Configuration& values) const;
  };

  std::size_t id_of(const Configuration& values);
  Votes with_timings(Votes votes) const;
  std::vector<Tally> tally(const Votes& votes) const;
  std::vector<Tally> promising(const Votes& votes, const Excluded& excluded) const;
  Estimate estimate_for(const Voter& voter) const;
  Loss total_loss(const Votes& votes, const Configuration& values, Loss least_estimate = 0);

  std::size_t device_count_;
  std::unordered_map<Configuration, std::size_t, Hash> ids_;
  std::vector<const Configuration*> configurations_;  // by id
  std::vector<Voter> voters_;
};

}  // namespace hone
