#include <span>

#include "tests/scheduling/fake_run.hpp"
#include "tuner/tuning/schedule/time_left.hpp"

namespace hone::test {
namespace {

class Scheduler : public FakeRun {
 protected:
  // Small and cheap families, a large one, one that is slow to compile, and one that waits.
  std::vector<Family> uneven_families(double slowness) {
    provider_.routines = {"ONE", "TWO", "THREE"};
    fate_ = [slowness](const Job& job, const Configuration& values) {
      const std::string& name = job.workload->family.name;
      double compile_s = 0.2;
      if (name == "xgemm") compile_s = 0.5;
      if (name == "slow") compile_s = 2;
      // A driver's cache makes a second compile quick.
      if (std::holds_alternative<RaceRequest>(job.request)) compile_s /= 8;
      if (std::holds_alternative<VerifyRequest>(job.request)) compile_s = 1 + compile_s;
      return Fate{bowl(values).time_ms, slowness * compile_s};
    };
    return {family("a", 9),       family("b", 12),
            family("c", 6),       family("slow", 20),
            family("xgemm", 200), family("last", 2, R"("borrows": {"xgemm": []},)")};
  }
};

TEST_F(Scheduler, AFamilyWaitsForTheWinnerThatItBorrows) {
  const Result second =
      tune({family("xaxpy", 6), family("second", 2, R"("borrows": {"xaxpy": []},)")})
          .at(1)
          .result.value();
  EXPECT_EQ(second.borrowed, (NamedValues{{"A", 3}, {"B", 5}}));
}

TEST_F(Scheduler, ItStartsOnTheLikelyWinnerAndAgainIfThatIsRejected) {
  provider_.routines = {"ONE"};
  const NamedValues rejected = {{"A", 3}, {"B", 5}};
  for (const Fate::Fault fault : {Fate::Fault::kNone, Fate::Fault::kWrong}) {
    options_.fresh = true;
    fate_ = [&](const Job& job, const Configuration& values) {
      if (job.workload->borrowed == rejected) return Fate{.fault = fault};
      if (!std::holds_alternative<VerifyRequest>(job.request)) return bowl(values);
      const bool breaks = values == Configuration{3, 5};
      return Fate{1, 40, breaks ? Fate::Fault::kWrong : Fate::Fault::kNone};
    };
    const auto reports =
        tune({family("xaxpy", 6), family("second", 2, R"("borrows": {"xaxpy": []},)")});
    const Result& first = reports.at(0).result.value();
    EXPECT_EQ(reports.at(1).result.value().borrowed,
              name_values(first.parameter_names, first.winner));
    EXPECT_NE(reports.at(1).result->borrowed, rejected);
    EXPECT_TRUE(std::ranges::any_of(
        workers_->jobs, [&](const Job& job) { return job.workload->borrowed == rejected; }));
  }
}

TEST_F(Scheduler, ALongSearchGetsMoreWorkersThanAShortOne) {
  worker_count_ = 16;
  tune({family("short", 7), family("long", 200)});
  const auto of_long = std::ranges::count(std::span(workers_->jobs).first(worker_count_), "long",
                                          [](const Job& job) { return job.workload->family.name; });
  EXPECT_GE(of_long, 10);
  EXPECT_LE(of_long, 14);
}

TEST_F(Scheduler, ABudgetLeavesEveryFamilyAVerifiedResult) {
  options_.fresh = true;
  options_.search = SearchMode::kRandom;
  for (const auto& [workers, slowness, budget_s] :
       {std::tuple(16U, 1.0, 30.0), {16U, 2.0, 30.0}, {4U, 1.0, 30.0}, {4U, 4.0, 120.0}}) {
    worker_count_ = workers;
    options_.budget_s = budget_s;
    for (const TaskReport& report : tune(uneven_families(slowness))) {
      EXPECT_EQ(report.ending, TaskReport::Ending::kComplete) << report.family << ' ' << workers;
      EXPECT_EQ(report.result.value().verified, provider_.routines);
    }
    EXPECT_THAT(workers_->seconds(),
                testing::AllOf(testing::Gt(0.6 * budget_s), testing::Le(budget_s)));
  }
}

TEST_F(Scheduler, PastAQuarterOfARunTheTimeLeftIsRightWithinAThird) {
  options_.fresh = true;
  for (const std::size_t workers : {2U, 4U, 16U}) {
    worker_count_ = workers;
    std::map<double, double> guesses_s;
    watch_ = [&](const std::list<Task>& tasks) {
      const double now_s = workers_->seconds();
      const TimeLeft left(tasks, workers, now_s);
      if (left.is_known()) guesses_s[now_s] = left.seconds();
    };
    tune(uneven_families(1));
    const double end_s = workers_->seconds();
    for (const double share : {0.25, 0.4, 0.55, 0.7, 0.85}) {
      const auto [at_s, guess_s] = *guesses_s.lower_bound(share * end_s);
      // No guess is finer than one job.
      EXPECT_NEAR(guess_s, end_s - at_s, std::max(3.0, (end_s - at_s) / 3))
          << workers << " workers at " << at_s;
    }
  }
}

TEST_F(Scheduler, OnACpuVerifyingWaitsForTheOtherFamiliesButNotForEver) {
  device_ = fake_device(true);
  provider_.routines = {"ONE"};
  options_.search = SearchMode::kExhaustive;
  const auto screened_after_first_verifying = [&](int values) {
    tune({family("a" + std::to_string(values), 2), family("b", values)});
    const auto first = std::ranges::find_if(workers_->jobs, [](const Job& job) {
      return std::holds_alternative<VerifyRequest>(job.request);
    });
    return std::any_of(first, workers_->jobs.end(), [](const Job& job) {
      return std::holds_alternative<ScreenRequest>(job.request);
    });
  };
  EXPECT_FALSE(screened_after_first_verifying(6));
  EXPECT_TRUE(screened_after_first_verifying(25));
}

}  // namespace
}  // namespace hone::test
