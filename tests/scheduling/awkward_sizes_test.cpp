#include "tables/run.hpp"
#include "tests/scheduling/fake_run.hpp"

namespace hone::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class AwkwardSizes : public FakeRun {
 protected:
  // A large A is fast, and B is best at 5. A candidate is right where n is a multiple of this.
  void needs(const std::function<std::int64_t(const Configuration&)>& multiple) {
    fate_ = [multiple](const Job& job, const Configuration& values) {
      const bool is_right = sizes_of(job).at("n") % multiple(values) == 0;
      return Fate{.time_ms = 20 / static_cast<double>(values[0]) +
                             0.1 * static_cast<double>(std::abs(values[1] - 5)),
                  .fault = is_right ? Fate::Fault::kNone : Fate::Fault::kWrong};
    };
  }
};

TEST_F(AwkwardSizes, AWinnerIsCheckedAtASizeThatOnlyItsConstraintsDivide) {
  needs([](const Configuration& values) { return values[0]; });
  const Result result = tune(family("toy", 8, R"("constraints": ["n % A == 0"],)"));
  EXPECT_EQ(result.winner, (Configuration{8, 5}));
  ASSERT_EQ(result.checks.size(), 2U);
  EXPECT_EQ(result.checks[0].sizes.at("n"), 8 * 127);
  EXPECT_EQ(result.checks[1].sizes.at("n"), 1021) << "where the losers are checked";
  EXPECT_THAT(result.notes, IsEmpty());
}

TEST_F(AwkwardSizes, TheFastestThatIsRightWinsHoweverFarBehindItIs) {
  needs([](const Configuration& values) { return values[0] == 1 ? 1 : 16; });
  const Result result = tune(family("toy", 12));
  EXPECT_EQ(result.winner[0], 1);
  EXPECT_THAT(result.notes,
              Contains(testing::AllOf(HasSubstr("the constraint \"A != 12 || "),
                                      HasSubstr("|| n % 16 == 0\" would let it win"))));
  const auto is_wrong_there = [](const Sample& sample) {
    return sample.values == Configuration{12, 5} && sample.sizes == NamedValues{{"n", 1021}} &&
           sample.status == Status::kWrongResult;
  };
  EXPECT_THAT(samples_of(result), Contains(testing::Truly(is_wrong_there)));
}

TEST_F(AwkwardSizes, OneValueThatExplainsAllWrongAnswersTakesTheBlameAlone) {
  fate_ = [](const Job& job, const Configuration& values) {
    const bool is_fast = values[0] == 2;
    const bool is_wrong = is_fast && sizes_of(job).at("n") % 4 != 0;
    return Fate{.time_ms = is_fast ? 1 + 0.1 * static_cast<double>(std::abs(values[1] - 4))
                                   : 5 + static_cast<double>(std::abs(values[1] - 3)),
                .fault = is_wrong ? Fate::Fault::kWrong : Fate::Fault::kNone};
  };
  options_.search = SearchMode::kExhaustive;
  const Result result = tune(family("toy", 4));
  EXPECT_NE(result.winner[0], 2);
  EXPECT_EQ(result.winner[1], 3);
  EXPECT_THAT(result.notes, Contains(HasSubstr(R"(the constraint "A != 2 || n % 4 == 0")")));
}

TEST_F(AwkwardSizes, ALoserIsCheckedAtASizeThatTheWinnersConstraintRulesOut) {
  needs([](const Configuration& values) { return values[0] == 1 ? 1 : 4; });
  options_.search = SearchMode::kExhaustive;
  const Result result = tune(family("toy", 4, R"("constraints": ["A < 3 || n % 4 == 0"],)"));
  EXPECT_EQ(result.winner[0], 4);
  EXPECT_THAT(result.notes, Contains(HasSubstr(R"("A != 2 || n % 4 == 0" would say so)")));
}

TEST_F(AwkwardSizes, LosersThatAreAllWrongWhereTheWinnerMayNotRunAreNeverRows) {
  needs([](const Configuration&) { return 4; });
  options_.search = SearchMode::kExhaustive;
  const hone::Run run =
      run_from(tune(family("toy", 4, R"("constraints": ["A < 3 || n % 4 == 0"],)")), "toy");
  EXPECT_EQ(run.winner[0], 4);
  for (std::size_t i = 0; i < run.times.size(); ++i) EXPECT_GE(run.configuration(i)[0], 3);
}

TEST_F(AwkwardSizes, WhereNothingIsRightTheWinnerStaysAndTheAuthorHearsWhy) {
  needs([](const Configuration&) { return 64; });
  const TaskReport report = tune(std::vector{family("toy", 6)}).at(0);
  EXPECT_EQ(report.result.value().winner, (Configuration{6, 5}));
  EXPECT_THAT(report.failures, IsEmpty());
  EXPECT_THAT(samples_of(*report.result),
              testing::Each(testing::Field(&Sample::status, Status::kOk)));
  EXPECT_THAT(report.result->notes, Contains(HasSubstr(R"(add the constraint "n % 64 == 0")")));
  EXPECT_THAT(report.result->divisors, testing::ElementsAre(NamedValues{{"n", 64}}));
}

TEST_F(AwkwardSizes, ARunThatIsStoppedAtAnyJobKeepsTheWrongAnswersOfItsWinner) {
  needs([](const Configuration&) { return 64; });
  options_.fresh = true;
  int with_wrong_winner = 0;
  for (std::size_t jobs = 1;; ++jobs) {
    watch_ = [&](std::list<Task>& tasks) {
      if (workers_->jobs.size() >= jobs) tasks.front().stop("it was interrupted");
    };
    const TaskReport report = tune(std::vector{family("toy", 2)}).at(0);
    if (report.ending == TaskReport::Ending::kComplete) break;
    const auto wrong = report.wrong.find({{"n", 1021}});
    if (wrong == report.wrong.end() || !wrong->second.contains(report.result.value().winner))
      continue;
    ++with_wrong_winner;
    const auto is_its_failure = [&](const Sample& sample) {
      return sample.values == report.result->winner && sample.status == Status::kWrongResult;
    };
    EXPECT_TRUE(!report.result->divisors.empty() ||
                std::ranges::any_of(samples_of(*report.result), is_its_failure))
        << jobs;
  }
  EXPECT_GE(with_wrong_winner, 2);
}

TEST_F(AwkwardSizes, EachRowOfAListIsChecked) {
  fate_ = [](const Job& job, const Configuration& values) {
    const std::int64_t n = sizes_of(job).at("n");
    const Configuration best = {n > 2000 ? 4 : 2, 1};
    return Fate{.time_ms = values == best ? 1.0 : 1.1,
                .fault = values[0] == 4 && n % 4 != 0 ? Fate::Fault::kWrong : Fate::Fault::kNone};
  };
  options_.problems = folder_ / "problems.csv";
  replace_file(options_.problems, "n,calls\n64,1000\n4096,1\n");
  const Result result = tune(family("toy", 4));
  EXPECT_EQ(result.problems.at(0).winner, (Configuration{2, 1}));
  EXPECT_NE(result.problems.at(1).winner[0], 4);
}

}  // namespace
}  // namespace hone::test
