#include "tuner/pool/pool.hpp"
#include "family/family_reader.hpp"
#include "tests/scheduling/fake_workers.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

using Statuses = std::map<std::int64_t, Status>;

class PoolTest : public testing::Test {
 protected:
  // Screens each batch of one-parameter candidates in an order of its own, with four workers.
  Statuses screen(const std::vector<std::vector<Configuration>>& batches, bool on_host = false) {
    const auto workload = std::make_shared<Workload>(
        assemble_workload(*find_builtin_family("xaxpy"), kBuiltinSet, Precision::kSingle));
    Pool pool(workers_, {{fake_device(on_host)}}, {.workers = 4, .cores = cores_});
    Statuses statuses;
    for (const std::vector<Configuration>& batch : batches) {
      WorkOrder order;
      order.job = {workload, batch, ScreenRequest()};
      order.on_outcome = [&](const Measurement& outcome) {
        EXPECT_TRUE(statuses.emplace(outcome.values[0], outcome.status).second);
        ended_at_s_[outcome.values[0]] = workers_.seconds();
      };
      order.on_end = [&](const std::string& error, const std::string&) {
        EXPECT_EQ(error, expected_error_);
      };
      pool.submit(std::move(order));
    }
    for (; !pool.is_idle(); meanwhile_()) pool.advance();
    return statuses;
  }

  FakeWorkers workers_;
  std::size_t cores_ = 4;
  std::function<void()> meanwhile_ = [] {};
  std::string expected_error_;
  std::map<std::int64_t, double> ended_at_s_;
};

TEST_F(PoolTest, WorkersCompileTogetherAndTakeTurnsOnAGpu) {
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.compile_s = 1 + 0.001 * static_cast<double>(values[0])};
  };
  EXPECT_EQ(screen({{{1}}, {{2}}, {{3}}, {{4}}, {{5}}, {{6}}, {{7}}, {{8}}}).size(), 8U);
  EXPECT_EQ(workers_.started, 4U);
  EXPECT_EQ(workers_.most_timing_at_once, 1U);
  EXPECT_TRUE(workers_.compiled_during_timing);
  EXPECT_LT(workers_.seconds(), 2.5);
}

TEST_F(PoolTest, SpareWorkersCompileOnlyWhileOthersWaitForTheDevice) {
  cores_ = 2;
  const std::vector<std::vector<Configuration>> batches = {{{1}}, {{2}}, {{3}}, {{4}}};
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.compile_s = static_cast<double>(values[0] * values[0])};
  };
  EXPECT_EQ(screen(batches).size(), 4U);
  EXPECT_EQ(workers_.started, 2U);

  workers_ = {};
  workers_.fate = [](const Job&, const Configuration&) { return Fate{.time_ms = 500}; };
  EXPECT_EQ(screen(batches).size(), 4U);
  EXPECT_EQ(workers_.started, 4U);
}

TEST_F(PoolTest, CopiesOverlapWithChecksButNeverWithTiming) {
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.checks = static_cast<std::size_t>(values[0])};
  };
  EXPECT_EQ(screen({{{5}}, {{6}}, {{7}}, {{8}}}).size(), 4U);
  EXPECT_FALSE(workers_.launched_together);
  EXPECT_FALSE(workers_.copied_during_timing);
  // One after another, the 26 checks would take 28.6 s.
  EXPECT_LT(workers_.seconds(), 14);
}

TEST_F(PoolTest, ChecksPassAWaitingTimingOnlyForOneCopy) {
  workers_.fate = [](const Job&, const Configuration& values) {
    if (values[0] == 1) return Fate{.compile_s = 1.2};
    return Fate{.compile_s = values[0] == 2 ? 1 : 1.5, .checks = values[0] == 2 ? 20U : 1U};
  };
  EXPECT_EQ(screen({{{1}}, {{2}}, {{3}}}).size(), 3U);
  // The first copy ends at 2.1 s, and that of the check that joined it at 2.6 s.
  EXPECT_NEAR(ended_at_s_.at(1), 2.6, 0.05);
  EXPECT_FALSE(workers_.copied_during_timing);
}

TEST_F(PoolTest, NothingCompilesWhileACpuIsTimed) {
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.compile_s = static_cast<double>(values[0])};
  };
  EXPECT_EQ(screen({{{1}}, {{2}}, {{3}}, {{4}}, {{5}}, {{6}}}, true).size(), 6U);
  EXPECT_FALSE(workers_.compiled_during_timing);
}

TEST_F(PoolTest, HangsEndAtTheirLimitsAndCostNobodyElse) {
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.compile_s = values[0] == 1 ? 1e6 : 1,
                .fault = values[0] == 2 ? Fate::Fault::kHangs : Fate::Fault::kNone};
  };
  EXPECT_EQ(screen({{{1}}, {{2}, {3}}, {{4}}}), (Statuses{{1, Status::kCompileTimeout},
                                                          {2, Status::kRunTimeout},
                                                          {3, Status::kOk},
                                                          {4, Status::kOk}}));
  // The hung launch may have reset the GPU, so after a rest the compile begins again.
  EXPECT_NEAR(workers_.seconds(), 2 + 15 + PoolOptions().compile_timeout_s, 1);
}

TEST_F(PoolTest, ACrashCountsOnlyIfItRepeatsAlone) {
  workers_.fate = [](const Job& job, const Configuration& values) {
    const bool crashes = values[0] == 1 || (values[0] == 2 && job.candidates.size() > 1);
    return Fate{.fault = crashes ? Fate::Fault::kCrashes : Fate::Fault::kNone};
  };
  EXPECT_EQ(screen({{{1}, {2}, {3}}}),
            (Statuses{{1, Status::kCrash}, {2, Status::kOk}, {3, Status::kOk}}));
}

TEST_F(PoolTest, NoMinuteHasSixResetsAndOnlyTheirCausesAreBlamed) {
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.fault = values[0] % 2 == 0 ? Fate::Fault::kResetsDevice : Fate::Fault::kNone};
  };
  const Statuses statuses =
      screen({{{1}, {2}}, {{3}}, {{4}}, {{5}}, {{6}, {7}}, {{8}, {10}, {12}}, {{14}}});
  ASSERT_EQ(statuses.size(), 11U);
  for (const auto& [value, status] : statuses) {
    EXPECT_EQ(status, value % 2 == 0 ? Status::kLaunchError : Status::kOk) << value;
  }
  const std::vector<double>& resets = workers_.resets_at_s;
  ASSERT_EQ(resets.size(), 7U);
  for (std::size_t i = 5; i < resets.size(); ++i) EXPECT_GT(resets[i] - resets[i - 5], 60);
}

TEST_F(PoolTest, ItGoesOnWithTheWorkersThatTheDeviceAllows) {
  // A crash needs a new worker, which must wait for the old one's context.
  workers_.fate = [](const Job&, const Configuration& values) {
    return Fate{.fault = values[0] == 3 ? Fate::Fault::kCrashes : Fate::Fault::kNone};
  };
  for (const std::size_t contexts : {1U, 2U, 3U}) {
    workers_.most_contexts = contexts;
    workers_.started = 0;
    EXPECT_EQ(screen({{{1}}, {{2}}, {{3}}, {{4}}, {{5}}}), (Statuses{{1, Status::kOk},
                                                                     {2, Status::kOk},
                                                                     {3, Status::kCrash},
                                                                     {4, Status::kOk},
                                                                     {5, Status::kOk}}));
    EXPECT_LE(workers_.started, 12U);
  }
}

TEST_F(PoolTest, ADeviceThatAllowsNoWorkerEndsEveryOrder) {
  workers_.most_contexts = 0;
  expected_error_ = "while setting up the device and the reference, clCreateContext failed";
  EXPECT_EQ(screen({{{1}}, {{2}}, {{3}}}), Statuses());
}

TEST_F(PoolTest, WhatWasUnderWayDuringASleepIsDoneAgain) {
  // It would never end, like a launch whose context the sleep has cost.
  workers_.fate = [&](const Job&, const Configuration& values) {
    return Fate{.fault = values[0] == 2 && workers_.sleeps == 0 ? Fate::Fault::kHangs
                                                                : Fate::Fault::kNone};
  };
  meanwhile_ = [&] { workers_.sleeps = workers_.seconds() > 5 ? 1 : 0; };
  EXPECT_EQ(screen({{{1}, {2}}}), (Statuses{{1, Status::kOk}, {2, Status::kOk}}));
  EXPECT_EQ(workers_.jobs.back().candidates, std::vector<Configuration>{{2}});
}

TEST_F(PoolTest, OneWorkerChecksTheTimer) {
  workers_.timer = Timer::kHost;
  EXPECT_EQ(Pool(workers_, {{fake_device(false)}}, {}).check_timer(0), Timer::kHost);
  EXPECT_EQ(workers_.started, 1U);
  workers_.most_contexts = 0;
  EXPECT_EQ(Pool(workers_, {{fake_device(false)}}, {}).check_timer(0), Timer::kDevice);
}

TEST(Blame, ASharedProgramThatFailsIsTakenApart) {
  const Verdict verdict =
      Blame().judge({{1}, {2}}, {Status::kCompileTimeout, "", Step::kCompile, std::nullopt, 60});
  EXPECT_FALSE(verdict.blamed);
  EXPECT_EQ(verdict.retries, (std::vector<std::vector<Configuration>>{{{1}}, {{2}}}));
}

TEST(Blame, ASetUpThatKeepsFailingEndsTheJobAndBlamesNoCandidate) {
  Blame blame;
  const Mishap mishap{Status::kCrash, "it crashed", Step::kSetup, std::nullopt, 1};
  EXPECT_EQ(blame.judge({{1}}, mishap).fatal, "");
  EXPECT_EQ(blame.judge({{1}}, mishap).fatal, "");
  const Verdict last = blame.judge({{1}}, mishap);
  EXPECT_THAT(last.fatal, testing::HasSubstr("it crashed"));
  EXPECT_FALSE(last.blamed);
}

}  // namespace
}  // namespace hone::test
