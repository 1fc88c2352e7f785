// What Hone concludes about a device, from made-up answers.
#include <cmath>
#include <random>
#include <utility>

#include "tests/scheduling/fake_workers.hpp"
#include "tests/support/support.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/worker/device/timer_check.hpp"

namespace hone::test {
namespace {

// `report` makes a burst's events from the time that its kernels really took. The devices range
// from a simulator to a large GPU, and their hosts from idle to busy.
int agreeing_devices(int count, const std::function<TimedBurst(double true_ms)>& report) {
  std::mt19937 random(1);
  const auto between = [&](double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution<>()(random));
  };
  int agreeing = 0;
  for (int i = 0; i < count; ++i) {
    const double group_ms = between(1e-5, 200);
    const double overhead_ms = between(0.01, 20);
    const auto groups_at_once = group_ms < 1e-3 ? static_cast<std::size_t>(between(1, 4000)) : 1;
    agreeing += clocks_agree([&, compile_ms = 500.0](std::size_t groups) mutable {
      const double true_ms = group_ms * static_cast<double>(std::max(groups, groups_at_once));
      TimedBurst burst = report(true_ms);
      burst.host_ms = true_ms + overhead_ms * between(1, 2) + std::exchange(compile_ms, 0);
      return burst;
    })
                    ? 1
                    : 0;
  }
  return agreeing;
}

TEST(TimerCheck, PassesEverySoundTimer) {
  EXPECT_EQ(agreeing_devices(1000, [](double ms) { return TimedBurst{0, ms, false}; }), 1000);
}

TEST(TimerCheck, FailsTimesThatAreScaledConstantOrOfTheWholeBatch) {
  for (const double factor : {1 / 41.7, 1 / 3.0}) {
    EXPECT_EQ(agreeing_devices(300,
                               [&](double ms) {
                                 return TimedBurst{0, ms * factor, false};
                               }),
              0);
  }
  for (const double constant : {0.0, 4e-6, 4.0, 80.0, 1e10}) {
    EXPECT_EQ(agreeing_devices(300, [&](double) { return TimedBurst{0, constant, false}; }), 0);
  }
  EXPECT_EQ(agreeing_devices(300, [](double ms) { return TimedBurst{0, 4 * ms, true}; }), 0);
  EXPECT_EQ(agreeing_devices(300, [](double ms) { return TimedBurst{0, 1000 * ms, false}; }), 0);
}

TEST(PoolOptions, AnAmdGpuGetsFewerWorkersThanItHasQueuesFor) {
  DeviceInfo device = fake_device(false);
  device.global_bytes = std::int64_t{64} << 30;
  DeviceOptions options;
  options.jobs = 16;
  const std::size_t as_memory_allows = pool_options({{device}}, options, 0).workers;
  device.identity.vendor = "AMD";
  const PoolOptions amd = pool_options({{device}}, options, 0);
  EXPECT_EQ(amd.workers, std::min<std::size_t>(as_memory_allows, 8));
  EXPECT_TRUE(amd.contexts_are_scarce);
  EXPECT_EQ(pool_options({{device, device}}, options, 0).workers, as_memory_allows);
}

}  // namespace
}  // namespace hone::test
