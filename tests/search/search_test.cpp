#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/support.hpp"
#include "tuner/search/niches.hpp"
#include "tuner/search/progress.hpp"
#include "tuner/search/recorded_space.hpp"
#include "tuner/search/replay.hpp"

namespace hone {
namespace {

Space cube(std::size_t dimensions) {
  return {std::vector<Dimension>(dimensions, {"P", {1, 2, 3, 4, 5, 6}}),
          {{"uneven", {0, 1}, [](const Configuration& c) { return c[0] != c[1] + 1; }}}};
}

// Fastest where every value is 5.
Observation bowl(const Configuration& values) {
  double time_ms = 1;
  for (const std::int64_t value : values)
    time_ms += 0.05 * static_cast<double>((value - 5) * (value - 5));
  return {time_ms};
}

std::vector<Configuration> proposals_of(
    Search& search, const ReplayLimits& limits,
    const std::function<Observation(const Configuration&)>& device = bowl) {
  std::vector<Configuration> tried;
  replay(
      search, [&](const Configuration& values) { return device(tried.emplace_back(values)); },
      limits);
  return tried;
}

TEST(Search, EveryKindProposesEachUntriedMemberOnce) {
  const Space space = cube(3);
  const std::vector<Configuration> members = *space.list(1000);
  for (const auto& search : {make_exhaustive_search(space), make_random_search(space, 1),
                             make_list_search(members), make_model_search(space, 1)}) {
    search->reserve(members[0]);
    search->observe(members[1], {2.0});
    search->observe({40, 0, 3}, {3.0});
    std::vector<Configuration> tried = proposals_of(*search, {.jobs = 7});
    std::ranges::sort(tried);
    EXPECT_EQ(tried, std::vector(members.begin() + 2, members.end()));
    EXPECT_FALSE(search->propose());
  }
}

TEST(RandomSearch, ResumesWhereItStoppedInASpaceTooLargeToList) {
  const std::vector<Configuration> whole = proposals_of(*make_random_search(cube(9), 1), {500});
  const auto resumed = make_random_search(cube(9), 1);
  for (std::size_t i = 0; i < 300; ++i) resumed->observe(whole[i], bowl(whole[i]));
  EXPECT_EQ(proposals_of(*resumed, {200}), std::vector(whole.begin() + 300, whole.end()));
}

TEST(ModelSearch, TheSeedDecidesEverything) {
  const auto run = [](std::uint64_t seed) {
    return proposals_of(*make_model_search(cube(5), seed), {25, 4});
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1), run(2));
}

TEST(ModelSearch, FindsTheBestOfAMillionInBatches) {
  const Space space = cube(8);
  const auto search = make_model_search(space, 1);
  const std::vector<Configuration> tried = proposals_of(*search, {200, 16});
  EXPECT_THAT(tried, testing::Contains(Configuration(8, 5)));
  EXPECT_TRUE(std::ranges::all_of(tried, [&](const Configuration& c) { return space.allows(c); }));
}

TEST(ModelSearch, LearnsWhereThingsFail) {
  const auto fails = [](const Configuration& c) { return c[2] > 3; };
  const auto tried =
      proposals_of(*make_model_search(cube(5), 1), {80},
                   [&](const Configuration& c) { return fails(c) ? Observation() : bowl(c); });
  EXPECT_LT(std::count_if(tried.begin() + 20, tried.end(), fails), 20);
  EXPECT_THAT(tried, testing::Contains(Configuration{5, 5, 3, 5, 5}));
}

TEST(ModelSearch, PrefersWhatIsCheapToTry) {
  const auto cost_s = [](const Configuration& c) { return 0.1 * std::pow(3, c[4] - 1); };
  const auto spent_s = [&](bool sees_cost) {
    const auto device = [&](const Configuration& c) {
      return Observation{bowl({c[0], c[1], c[2], c[3]}).time_ms, sees_cost ? cost_s(c) : 1};
    };
    double total = 0;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      for (const Configuration& c : proposals_of(*make_model_search(cube(5), seed), {60}, device))
        total += cost_s(c);
    }
    return total;
  };
  EXPECT_LT(spent_s(true), 0.6 * spent_s(false));
}

TEST(ModelSearch, GoesOnWhenAllFailsOrAllIsAlike) {
  for (const Observation& outcome : {Observation(), Observation{1.0}, Observation{0.0, 0}}) {
    const auto search = make_model_search(cube(3), 1);
    const auto tried =
        proposals_of(*search, {40, 3}, [&](const Configuration&) { return outcome; });
    EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), 40);
  }
}

TEST(Mirror, TradesValuesOfEqualListsAndPrefersWhatIsLittleKnown) {
  const Space space(
      {{"M", {64, 128}}, {"N", {64, 128}}, {"X", {0, 1}}, {"Y", {0, 1}}, {"K", {1, 64, 128}}}, {});
  Random random(1);
  Trials trials;
  trials.finish({64, 128, 0, 1, 1}, {1.0});
  trials.finish({64, 128, 1, 0, 1}, {1.05});
  trials.finish({128, 64, 0, 0, 64}, {9.0});
  EXPECT_EQ(choose_mirror(space, trials, random).value().entry, (Configuration{128, 64, 0, 1, 1}));
  trials.finish({128, 64, 0, 1, 1}, {1.5});
  const Mirror next = choose_mirror(space, trials, random).value();
  EXPECT_EQ(next.dimensions, (std::vector<std::size_t>{3, 2}));
  EXPECT_EQ(next.leader->time_ms(), 1.05);
  trials.finish({64, 64, 1, 1, 128}, {0.5});
  EXPECT_FALSE(choose_mirror(space, trials, random));
}

TEST(SearchProgress, ExpectsLessGainAsGainsCease) {
  SearchProgress progress(50);
  EXPECT_EQ(progress.expected_gain(), 1);
  for (int i = 0; i < 60; ++i) progress.add(i < 5 ? std::nullopt : std::optional(1.0), 0);
  EXPECT_THAT(progress.expected_gain(), testing::AllOf(testing::Ge(0), testing::Lt(0.01)));
}

TEST(SearchProgress, StopsSoonerWithoutGainsButAlwaysStops) {
  const auto stop = [](double size, double factor, double error = 0) {
    SearchProgress progress(least_evaluations_for(size));
    for (double time_ms = 1; !progress.converged(); time_ms *= factor) progress.add(time_ms, error);
    return progress.evaluations();
  };
  EXPECT_THAT(stop(5000, 1), testing::AllOf(testing::Ge(100), testing::Le(200)));
  EXPECT_THAT(stop(4e6, 1), testing::AllOf(testing::Ge(400), testing::Le(900)));
  EXPECT_EQ(stop(4e6, 0.99), 2 * stop(4e6, 1));
  EXPECT_EQ(stop(100, 0.999), 2 * stop(100, 1));
  EXPECT_EQ(stop(100, 0.999, 0.05), stop(100, 1)) << "these gains are within the noise";
}

TEST(ModelSearch, BeatsChanceOnARecordedSpace) {
  if (!test::test_data()) GTEST_SKIP() << "no recorded spaces";
  const RecordedSpace recorded =
      read_recorded_space(*test::test_data() / "spaces" / "xgemm-rtx3090.csv");
  const auto device = [&](const Configuration& c) { return Observation{recorded.time_ms.at(c)}; };
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    const Replayed run = replay(*make_model_search(recorded.space(), seed), device, {100});
    EXPECT_GT(*recorded.best_time_ms() / *run.best_time_ms, 0.98);
  }
}

}  // namespace
}  // namespace hone
