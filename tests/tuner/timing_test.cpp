#include "tests/support/support.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/tuning/finals/ranking.hpp"

namespace hone {
namespace {

TEST(Statistics, AnOutlierMovesNeitherTimeNorSpread) {
  Measurement measurement;
  summarise({1.0, 1.1, 0.9, 1.0, 50.0}, measurement);
  EXPECT_DOUBLE_EQ(measurement.time_ms, 1.0);
  EXPECT_NEAR(measurement.spread, 0.148, 0.001);
  EXPECT_EQ(measurement.samples, 5);
}

TEST(Statistics, SamplesUntilTheSpreadDecides) {
  EXPECT_TRUE(screened_enough({1.0, 1.001, 0.999}, 1.0, kGpuSettings));
  EXPECT_FALSE(screened_enough({1.0, 1.1, 0.9}, 1.0, kGpuSettings));
  EXPECT_TRUE(screened_enough({3.0, 3.3, 2.7}, 1.0, kGpuSettings));
  EXPECT_TRUE(is_hopeless(3692, 9.9, kGpuSettings));
  EXPECT_FALSE(is_hopeless(0.1, 0.007, kGpuSettings));
  EXPECT_GT(burst_for(0.007, kGpuSettings.screening_burst).counted, 5U);
  EXPECT_EQ(burst_for(1, kGpuSettings.screening_burst).counted, 1U);
}

TEST(Statistics, OnTheHostAFewSlowMillisecondsProveNothing) {
  EXPECT_FALSE(screened_enough({1.0, 1.2, 0.8, 1.1}, 1.0, kGpuSettings));
  EXPECT_TRUE(screened_enough({1.0, 1.2, 0.8, 1.1}, 1.0, kCpuSettings));
  EXPECT_TRUE(is_hopeless(4, 0.5, kGpuSettings));
  EXPECT_FALSE(is_hopeless(4, 0.5, kCpuSettings));
  EXPECT_TRUE(is_hopeless(400, 0.5, kCpuSettings));
  EXPECT_GT(burst_for(1, kCpuSettings.screening_burst).warm_ups, 3U);
  EXPECT_EQ(burst_for(100, kCpuSettings.screening_burst).warm_ups, 0U);
}

TEST(Statistics, ARaceGoesOnWhileCloseRivalsAreUncertain) {
  const std::vector<double> steady(9, 1.0);
  const std::vector<double> noisy = {1.0, 1.1, 0.9, 1.05, 0.95, 1.1, 0.9, 1.02, 0.98};
  EXPECT_TRUE(raced_enough({steady, steady}, 0.01, 1));
  EXPECT_FALSE(raced_enough({steady, noisy}, 0.01, 1));
  EXPECT_TRUE(raced_enough({steady, noisy}, 2, 1));
}

TEST(Statistics, OnTheHostASlowStartDoesNotLoseARace) {
  std::vector<double> samples_ms = {9.1, 9.2, 9.0};
  EXPECT_TRUE(has_lost_the_race(samples_ms, 1.6, kGpuSettings));
  for (const double sample_ms : {1.6, 1.7, 1.6, 1.6, 1.7}) {
    EXPECT_FALSE(has_lost_the_race(samples_ms, 1.6, kCpuSettings));
    samples_ms.push_back(sample_ms);
  }
  EXPECT_TRUE(has_lost_the_race({4.8, 4.9, 4.8, 5.3, 4.8, 4.9, 4.8}, 1.6, kCpuSettings));
}

TEST(Statistics, WarnsOfABusyDeviceAndADriftingClock) {
  EXPECT_EQ(disturbance({{1, 1, 1, 1.01, 1, 1, 0.99}}), std::nullopt);
  EXPECT_THAT(disturbance({{1, 1, 1.5, 0.7, 1.3, 0.8, 1.2}}).value(), testing::HasSubstr("busy"));
  EXPECT_EQ(disturbance({{1, 1, 1, 1.08, 1.15, 1.23, 1.23}}), std::nullopt);
  EXPECT_THAT(disturbance({{1, 1, 1, 1.05, 1.12, 1.4, 1.4}}).value(), testing::HasSubstr("clock"));
}

TEST(Statistics, AColdFirstRoundAndTheShortestKernelsRaiseNoWarning) {
  EXPECT_EQ(disturbance({{1.3, 1, 1, 1, 1, 1, 1}}), std::nullopt);
  EXPECT_EQ(disturbance({{6e-3, 6e-3, 7e-3, 6e-3, 7e-3, 6e-3, 7e-3}}), std::nullopt);
}

TEST(Ranking, TheCurrentRowStaysUnlessBeatenBeyondNoise) {
  const Configuration current = {8};
  EXPECT_EQ(choose_winner({{{4}, 0.97, 0.02}, {current, 1.0, 0.02}}, current).winner.values,
            current);
  EXPECT_EQ(choose_winner({{{4}, 0.97, 0.002}, {current, 1.0, 0.002}}, current).winner.values,
            Configuration{4});
}

TEST(Ranking, TiesAreReportedAndBrokenTheSameWay) {
  for (const double other_ms : {0.999, 1.001}) {
    const Ranking choice =
        choose_winner({{{16}, other_ms, 0}, {{2}, 1.5, 0}, {{4}, 1.0, 0}}, std::nullopt);
    EXPECT_EQ(choice.winner.values, Configuration{4});
    EXPECT_EQ(choice.ties, std::vector<Configuration>{{16}});
  }
}

}  // namespace
}  // namespace hone
