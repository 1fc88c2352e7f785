#include "generator/defaults/default_choice.hpp"

#include <cmath>

#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

struct Chosen {
  Configuration values;
  double slowdown = 1;
  std::vector<Configuration> shortlist;
};

std::optional<Chosen> default_among(
    const std::vector<DeviceTimings>& devices,
    const DefaultChooser::Excluded& excluded = [](const Configuration&) { return false; }) {
  DefaultChooser chooser;
  Votes members;
  members.reserve(devices.size());
  for (const DeviceTimings& device : devices) members.push_back({chooser.add(device)});
  const auto values = chooser.choose(members, excluded);
  if (!values) return std::nullopt;
  return Chosen{*values, chooser.slowdown(members, *values),
                chooser.shortlist(members, *values, 3, excluded)};
}

TEST(Shortlist, ServesTheWorstServedFirstAndThenDiffers) {
  const DeviceTimings usual{{{{1, 1, 1}, 1}, {{1, 1, 2}, 1.02}, {{2, 2, 2}, 1.05}, {{1, 3, 1}, 3}},
                            {}};
  const DeviceTimings odd{{{{1, 1, 1}, 1.6}, {{1, 1, 2}, 2}, {{2, 2, 2}, 2}, {{1, 3, 1}, 1}}, {}};
  EXPECT_EQ(default_among({usual, usual, odd})->shortlist,
            (std::vector<Configuration>{{1, 1, 1}, {1, 3, 1}, {2, 2, 2}}));
}

TEST(DefaultChoice, MinimisesTheGeometricMeanWhateverEachDevicesSpeed) {
  const auto choice = default_among(
      {{{{{1}, 100}, {{2}, 400}, {{3}, 220}}, {}}, {{{{1}, 4.5}, {{2}, 1}, {{3}, 2.2}}, {}}});
  EXPECT_EQ(choice->values, Configuration{2});
  EXPECT_NEAR(choice->slowdown, 2, 1e-5);
}

TEST(DefaultChoice, NeverTakesWhatFailedOrIsExcluded) {
  const std::vector<DeviceTimings> devices = {{{{{1}, 1}, {{2}, 2}, {{3}, 3}}, {}}, {{}, {{1}}}};
  EXPECT_EQ(default_among(devices)->values, Configuration{2});
  EXPECT_EQ(default_among(devices, [](const Configuration& c) { return c[0] == 2; })->values,
            Configuration{3});
  EXPECT_FALSE(default_among(devices, [](const Configuration&) { return true; }));
  EXPECT_FALSE(default_among({}));
}

TEST(DefaultChoice, PrefersMeasurementsAndBreaksTiesByOrder) {
  EXPECT_EQ(default_among({{{{{1}, 1}, {{2}, 1.01}}, {}}, {{{{2}, 1}}, {}}})->values,
            Configuration{2});
  EXPECT_EQ(default_among({{{{{1}, 1.00001}, {{2}, 1}}, {}}})->values, Configuration{1});
}

TEST(DefaultChoice, EstimatesWhereDevicesShareNothing) {
  // One device is fastest at 4 and timed the even values; the other at 15, and timed the odd ones.
  std::vector<DeviceTimings> devices(2);
  for (std::int64_t value = 0; value < 20; ++value) {
    const double gap = static_cast<double>(value) - (value % 2 == 0 ? 4 : 15);
    devices[static_cast<std::size_t>(value % 2)].time_ms[{value}] = std::exp(gap * gap / 100);
  }
  const auto choice = default_among(devices);
  EXPECT_NEAR(static_cast<double>(choice->values[0]), 9.5, 2);
  EXPECT_NEAR(choice->slowdown, std::exp(0.3), 0.1);
}

TEST(DefaultChoice, FastConfigurationsThatAreExcludedFlatterNoEstimate) {
  // Only 0 and 20 may be chosen. Both devices timed 0, and the one that timed 20 found it slower.
  DeviceTimings device{{{{0}, 30}}, {}};
  for (std::int64_t value = 1; value < 20; ++value) device.time_ms[{value}] = 1;
  DeviceTimings other = device;
  other.time_ms[{20}] = 100;
  const auto is_excluded = [](const Configuration& values) { return values[0] % 20 != 0; };
  EXPECT_EQ(default_among({device, other}, is_excluded)->values, Configuration{0});
  other.time_ms.erase(Configuration{0});
  EXPECT_EQ(default_among({device, other}, is_excluded)->values, Configuration{0});
}

TEST(DefaultChoice, IgnoresTheOrderOfMembers) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto draw = [&](std::size_t count) {
      return static_cast<std::int64_t>(random.below(count));
    };
    std::vector<DeviceTimings> devices(5);
    for (DeviceTimings& device : devices) {
      for (int i = 0; i < 15; ++i)
        device.time_ms[{draw(6), draw(6)}] = static_cast<double>(1 + draw(3));
      device.failed.insert({draw(6), draw(6)});
    }
    const auto first = default_among(devices);
    random.shuffle(devices);
    const auto second = default_among(devices);
    EXPECT_EQ(first->values, second->values) << seed;
    EXPECT_EQ(first->shortlist, second->shortlist) << seed;
    EXPECT_EQ(first->slowdown, second->slowdown) << seed;
  }
}

}  // namespace
}  // namespace hone
