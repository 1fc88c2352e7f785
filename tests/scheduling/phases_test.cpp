#include "family/family_reader.hpp"
#include "tests/scheduling/fake_run.hpp"
#include "tuner/search/progress.hpp"

namespace hone::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

using Screening = FakeRun;
using Finals = FakeRun;

TEST_F(Screening, StopsByItselfWithTheBest) {
  const Result result = tune(family("toy", 12));
  EXPECT_EQ(result.winner, (Configuration{3, 5}));
  EXPECT_LT(result.measurements.size(), 100U);
}

TEST_F(Screening, ASoundInheritedRowShortensTheSearchAndAPoorOneIsBeaten) {
  options_.fresh = true;
  const auto inheriting = [&](const Configuration& row) {
    inherit(row);
    return tune(family("toy", 40));
  };
  const Result sound = inheriting({3, 5});
  const Result poor = inheriting({9, 9});
  EXPECT_EQ(sound.winner, (Configuration{3, 5}));
  EXPECT_EQ(poor.winner, (Configuration{3, 5}));
  EXPECT_LT(sound.measurements.size(), poor.measurements.size() / 2);
}

TEST_F(Screening, AnotherDevicesRowShortensItLessAndOnlyWhileItIsUnbeaten) {
  options_.fresh = true;
  const auto evaluations = [&](const Configuration& row, const std::string& architecture) {
    inherit(row);
    device_.identity.architecture = architecture;
    const Result result = tune(family("toy", 40));
    EXPECT_EQ(result.winner, (Configuration{3, 5}));
    return result.measurements.size();
  };
  EXPECT_LT(evaluations({3, 5}, "Z1"), evaluations({3, 5}, "Z2"));
  EXPECT_LT(evaluations({3, 5}, "Z2"), least_evaluations_for(40 * 40));
  EXPECT_GE(evaluations({9, 9}, "Z2"), least_evaluations_for(40 * 40));
}

// In double precision the bowl's bottom lies a little way off.
Fate moved_bowl(const Job& job, const Configuration& values) {
  const std::int64_t best_a = job.workload->precision == Precision::kSingle ? 30 : 27;
  return {.time_ms = 1 + 0.05 * static_cast<double>(std::abs(values[0] - best_a) +
                                                    std::abs(values[1] - 5))};
}

TEST_F(Screening, APrecisionStartsFromTheOneBeforeAndEndsSooner) {
  options_.fresh = true;
  fate_ = moved_bowl;
  precisions_ = {Precision::kDouble};
  const Result alone = tune(family("toy", 100));
  precisions_ = {Precision::kSingle, Precision::kDouble};
  const Result following = tune(std::vector{family("toy", 100)}).at(1).result.value();
  EXPECT_EQ(following.winner, (Configuration{27, 5}));
  EXPECT_LT(following.measurements.size(), alone.measurements.size() * 3 / 4);
  EXPECT_EQ(following.search_finished, true);
}

TEST_F(Screening, APrecisionWithConfigurationsOfItsOwnGetsAFullSearch) {
  fate_ = moved_bowl;
  precisions_ = {Precision::kSingle, Precision::kDouble};
  const Family wider = family("toy", 100, R"("constraints": ["A <= 50 || element_bytes == 8"],)");
  EXPECT_GE(tune(std::vector{wider}).at(1).evaluations, least_evaluations_for(100 * 100));
}

TEST_F(Screening, ABudgetEndsItWithoutLosingWorkers) {
  options_.search = SearchMode::kRandom;
  options_.budget_s = 20;
  fate_ = [](const Job&, const Configuration& values) { return Fate{bowl(values).time_ms, 0.1}; };
  EXPECT_FALSE(tune(family("toy", 200)).search_finished.value());
  EXPECT_EQ(workers_->started, worker_count_);
}

TEST_F(Screening, ASpaceThatIsQuickToFinishIsSweptUnlessAnInheritedRowHolds) {
  options_.fresh = true;
  fate_ = [](const Job&, const Configuration& values) { return Fate{bowl(values).time_ms, 0.01}; };
  inherit({3, 5});
  EXPECT_LT(tune(family("toy", 12)).measurements.size(), 36U);
  inherit({9, 9});
  EXPECT_EQ(tune(family("toy", 12)).measurements.size(), 144U);
}

TEST_F(Screening, KeepsToItsLimitAndResumesWithoutRepeating) {
  options_.evaluations = 7;
  EXPECT_EQ(tune(family("toy", 6)).measurements.size(), 7U);
  options_.evaluations = 10;
  EXPECT_EQ(tune(family("toy", 6)).measurements.size(), 10U);
  EXPECT_EQ(job_count<ScreenRequest>(), 3U);
}

TEST_F(Screening, GivesUpWhenEverythingFailsAlike) {
  fate_ = [](const Job&, const Configuration&) { return Fate{.fault = Fate::Fault::kCrashes}; };
  const TaskReport report = tune(std::vector{family("toy", 12)}).at(0);
  EXPECT_THAT(report.reason, HasSubstr("stopped early"));
  EXPECT_LT(report.evaluations, 20U);
}

TEST_F(Finals, FewerRaceAgainstAnInheritedRowThatDoesWell) {
  options_.fresh = true;
  options_.search = SearchMode::kExhaustive;
  const auto finalists = [&](const Configuration& row) {
    inherit(row);
    return tune(family("toy", 12)).races.at(0).measurements.size();
  };
  EXPECT_EQ(finalists({3, 5}), kGpuSettings.most_finalists / 2);
  EXPECT_GT(finalists({12, 12}), kGpuSettings.most_finalists);
}

TEST_F(Finals, FewerRaceAfterASearchThatTimedTwoSizes) {
  options_.evaluations = 100;
  const auto finalists = [&](const Family& one) {
    return tune(one).races.at(0).measurements.size();
  };
  EXPECT_LE(finalists(family("large", 40)), kGpuSettings.most_finalists / 2 + 1);
  EXPECT_GE(finalists(family("small", 12)), kGpuSettings.most_finalists);
}

TEST_F(Finals, AThresholdRacesSeveralSizesAtOnceAndStopsSoonAfterItsCrossing) {
  provider_ = FakeProvider(kBuiltinSet, KnownRows::builtin());
  fate_ = [](const Job& job, const Configuration& values) {
    return Fate{values[0] == 0 ? 1 : static_cast<double>(sizes_of(job).at("m")) / 480};
  };
  const Result result = tune(*find_builtin_family("gemm_routine"));
  EXPECT_EQ(result.winner, Configuration{512});
  EXPECT_THAT(result.races.size(), testing::AllOf(testing::Ge(12), testing::Le(14)));
  EXPECT_EQ(job_count<RaceRequest>(), result.races.size());
  EXPECT_EQ(workers_->started, 3U);
  // So that the library compiles both methods at once.
  EXPECT_NE(workers_->jobs.at(0).candidates[0], workers_->jobs.at(1).candidates[0]);
}

TEST_F(Finals, TheBestOverAllSizesWins) {
  fate_ = [](const Job& job, const Configuration& values) {
    const auto* race = std::get_if<RaceRequest>(&job.request);
    const bool shines =
        race != nullptr && race->sizes.at("n") == 2048 && values == Configuration{3, 4};
    return shines ? Fate{.time_ms = 0.5} : bowl(values);
  };
  const Result result = tune(family("toy", 6));
  EXPECT_EQ(result.winner, (Configuration{3, 4}));
  EXPECT_EQ(result.races.size(), 2U);
}

TEST_F(Finals, WhenEveryFinalistIsWrongTheNextBestRace) {
  options_.search = SearchMode::kExhaustive;
  fate_ = [](const Job& job, const Configuration& values) {
    const bool is_wrong = values[0] == 1 && std::holds_alternative<RaceRequest>(job.request);
    return Fate{.time_ms = values[0] == 1 ? 1.0 : 5.0,
                .fault = is_wrong ? Fate::Fault::kWrong : Fate::Fault::kNone};
  };
  const TaskReport report = tune(std::vector{family("toy", 2)}).at(0);
  EXPECT_EQ(report.result.value().winner[0], 2);
  EXPECT_EQ(report.failures.at("wrong_result"), 2U);
}

TEST_F(Finals, AWinnerThatBreaksTheLibraryGivesWay) {
  provider_.routines = {"ONE", "TWO"};
  fate_ = [](const Job& job, const Configuration& values) {
    const auto* verify = std::get_if<VerifyRequest>(&job.request);
    const bool breaks =
        verify != nullptr && verify->routine == "TWO" && values == Configuration{3, 5};
    return breaks ? Fate{.fault = Fate::Fault::kWrong} : bowl(values);
  };
  const Result result = tune(family("toy", 6));
  EXPECT_EQ(bowl(result.winner).time_ms, 1.05);
  EXPECT_EQ(result.verified, provider_.routines);
  EXPECT_THAT(result.notes, Contains(HasSubstr("A=3 B=5 was rejected: TWO")));
}

}  // namespace
}  // namespace hone::test
