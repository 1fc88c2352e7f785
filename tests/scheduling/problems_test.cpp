#include <cmath>
#include <set>

#include "tests/scheduling/fake_run.hpp"

namespace hone::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

// The best A grows with n, by one for each fourfold. B is best at 5 throughout.
Fate by_size(const NamedValues& sizes, const Configuration& values) {
  const double best_a = std::floor(std::log2(static_cast<double>(sizes.at("n"))) / 2);
  return {.time_ms = 1 + 0.1 * std::abs(static_cast<double>(values[0]) - best_a) +
                     0.05 * static_cast<double>(std::abs(values[1] - 5))};
}

class Problems : public FakeRun {
 protected:
  Problems() {
    fate_ = [](const Job& job, const Configuration& values) {
      return by_size(sizes_of(job), values);
    };
  }

  TaskReport tune_list(const std::string& csv, const std::string& more_keys = "", int values = 12) {
    options_.problems = folder_ / "problems.csv";
    replace_file(options_.problems, csv);
    return tune(std::vector{family("toy", values, more_keys)}).at(0);
  }

  static std::map<std::int64_t, Configuration> rows(const TaskReport& report) {
    std::map<std::int64_t, Configuration> found;
    for (const TunedProblem& problem : report.result.value().problems)
      found[problem.sizes.at("n")] = problem.winner;
    return found;
  }
};

using Rows = std::map<std::int64_t, Configuration>;

TEST_F(Problems, EachGetsItsRowAndACandidateIsCompiledOnce) {
  const TaskReport report = tune_list("n\n16\n1024\n65536\n");
  EXPECT_EQ(rows(report), (Rows{{16, {2, 5}}, {1024, {5, 5}}, {65536, {8, 5}}}));
  EXPECT_LT(report.evaluations, 144U);
  EXPECT_LT(job_count<ScreenRequest>(), report.evaluations + report.evaluations / 5);
}

TEST_F(Problems, ProblemsThatOneRowServesShareIt) {
  fate_ = [](const Job& job, const Configuration& values) {
    const bool is_favoured = values[0] == sizes_of(job).at("n") && values[1] == 1;
    return Fate{.time_ms = is_favoured ? 1 : values == Configuration{4, 4} ? 1.015 : 1.5};
  };
  options_.search = SearchMode::kExhaustive;
  EXPECT_EQ(rows(tune_list("n\n1\n2\n3\n", "", 4)), (Rows{{1, {4, 4}}, {2, {4, 4}}, {3, {4, 4}}}));
}

TEST_F(Problems, TheOverallRowFollowsTheWeightsWithoutASecondSearch) {
  EXPECT_EQ(tune_list("n,calls\n16,100\n65536,1\n").result.value().winner, (Configuration{2, 5}));
  EXPECT_EQ(tune_list("n,calls\n65536,100\n16,1\n").result.value().winner, (Configuration{8, 5}));
  EXPECT_EQ(job_count<ScreenRequest>(), 0U);
}

TEST_F(Problems, ARowIsGivenOnlyWhereItMeetsTheConstraints) {
  const TaskReport report = tune_list("n\n1024\n1029\n", R"("constraints": ["n % A == 0"],)");
  EXPECT_EQ(rows(report).at(1024), (Configuration{4, 5}));
  EXPECT_EQ(1029 % rows(report).at(1029)[0], 0);
  EXPECT_EQ(report.result->winner[0], 1);
}

TEST_F(Problems, ARowThatIsWrongAtOneProblemServesNone) {
  fate_ = [](const Job& job, const Configuration& values) {
    Fate fate = by_size(sizes_of(job), values);
    const bool is_checked = std::holds_alternative<RaceRequest>(job.request);
    if (is_checked && sizes_of(job).at("n") == 1100 && values == Configuration{5, 5})
      fate.fault = Fate::Fault::kWrong;
    return fate;
  };
  for (const auto& [n, row] : rows(tune_list("n\n1024\n1100\n")))
    EXPECT_EQ(by_size({{"n", n}}, row).time_ms, 1.05);
}

TEST_F(Problems, TheRowThatOtherVendorsGetIsTimedAtEachProblemHoweverSlow) {
  const Configuration portable = {12, 12};
  fate_ = [&](const Job& job, const Configuration& values) {
    return values == portable ? Fate{.time_ms = 9} : by_size(sizes_of(job), values);
  };
  inherit({5, 5});
  table_.rows[0].problems = {{{{"n", 1024}}, portable}};
  provider_ = FakeProvider("mine", KnownRows::of_tables({&table_}));
  const Result result = tune_list("n\n1024\n2048\n4096\n").result.value();
  ASSERT_EQ(result.races.size(), 3U);
  for (const Race& race : result.races)
    EXPECT_THAT(race.measurements, Contains(testing::Field(&Measurement::values, portable)));
}

TEST_F(Problems, OfManyThoseWithMostWorkAreTuned) {
  std::string csv = "n\n";
  for (int n = 1; n <= 400; ++n) csv += std::to_string(n) + "\n";
  const TaskReport report = tune_list(csv, "", 2);
  EXPECT_EQ(rows(report).begin()->first, 361);
  EXPECT_THAT(report.result->notes,
              Contains("40 of the 400 problems were tuned; they are 19.0% of the work"));
}

TEST_F(Problems, RepeatingAFinishedRunChangesNothing) {
  const std::string first = content_of(tune_list("n\n16\n1024\n").file);
  EXPECT_EQ(content_of(tune_list("n\n1024\n16\n").file), first);
  EXPECT_TRUE(workers_->jobs.empty());
}

TEST_F(Problems, NoRunDestroysTheResultOfAnotherProblem) {
  std::vector<std::string> names;
  for (const std::int64_t n : {4096, 512, 4096, 512}) {
    options_.sizes = {{"n", n}};
    const TaskReport report = tune(std::vector{family("toy", 3)}).at(0);
    EXPECT_EQ(read_result(report.file).sizes, options_.sizes);
    names.push_back(report.file.filename().string());
  }
  EXPECT_THAT(names, testing::ElementsAre("toy_32.json", "toy_32.n512.json", "toy_32.json",
                                          "toy_32.n512.json"));
  EXPECT_TRUE(workers_->jobs.empty());
}

TEST_F(Problems, ARunThatWasCutOffResumesAfterAnotherListWasTuned) {
  struct PowerCut {};
  watch_ = [is_cut = false](const std::list<Task>& tasks) mutable {
    if (tasks.front().evaluations() >= 10 && !std::exchange(is_cut, true)) throw PowerCut();
  };
  EXPECT_THROW(tune_list("n\n16\n1024\n"), PowerCut);
  const TaskReport other = tune_list("n\n64\n4096\n");
  const TaskReport resumed = tune_list("n\n16\n1024\n");
  EXPECT_GE(resumed.reused, 10U);
  EXPECT_NE(resumed.file, other.file);
  EXPECT_EQ(tune_list("n\n64\n4096\n").reused, other.evaluations);
}

TEST_F(Problems, TheLibraryIsTimedOnceAndAnewWhenItHasChanged) {
  const auto tune_beside = [&](const std::string& library, double its_ms) {
    provider_ = FakeProvider("mine", KnownRows::of_tree(folder_ / "database"), {library, ""});
    library_ms_ = its_ms;
    const Result stored = read_result(tune_list("n\n16\n1024\n").file);
    EXPECT_EQ(stored.library, library);
    return stored.problems.at(1).library_ms;
  };
  EXPECT_EQ(tune_beside("first", 3), 3);
  EXPECT_EQ(tune_beside("first", 5), 3);
  EXPECT_EQ(tune_beside("second", 5), 5);
  EXPECT_EQ(workers_->jobs.size(), 3U);  // at each problem, and around them
}

TEST_F(Problems, ThousandsThatCannotRunAreRefusedWithoutAnyJob) {
  std::string csv = "n\n";
  for (int i = 0; i < 2000; ++i) csv += std::to_string(2 * i + 1) + '\n';
  const TaskReport report = tune_list(csv, R"("constraints": ["n % 2 == 0"],)");
  EXPECT_THAT(report.reason, HasSubstr("no configuration at n=3999 meets"));
  EXPECT_TRUE(workers_->jobs.empty());
}

TEST_F(Problems, ASizeThatTheFamilyLacksIsNamedAndNotRecorded) {
  options_.sizes = {{"m", 7}};
  const Result result = tune(family("toy", 2));
  EXPECT_THAT(result.notes, Contains(HasSubstr("no size m")));
  EXPECT_FALSE(result.sizes.contains("m"));
}

}  // namespace
}  // namespace hone::test
