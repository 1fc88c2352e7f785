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
    Pool pool(workers_, {{fake_device(on_host)}}, {.workers = 4});
    Statuses statuses;
    for (const std::vector<Configuration>& batch : batches) {
      Order order;
      order.job = {workload, batch, ScreenRequest()};
      order.on_outcome = [&](const Measurement& outcome) {
        EXPECT_TRUE(statuses.emplace(outcome.values[0], outcome.status).second);
      };
      order.on_end = [](const std::string& error, const std::string&) { EXPECT_EQ(error, ""); };
      pool.submit(std::move(order));
    }
    while (!pool.is_idle()) pool.advance();
    return statuses;
  }

  FakeWorkers workers_;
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
  EXPECT_NEAR(workers_.seconds(), PoolOptions().compile_timeout_s, 1);
}

TEST_F(PoolTest, ACrashCountsOnlyIfItRepeatsAlone) {
  workers_.fate = [](const Job& job, const Configuration& values) {
    const bool crashes = values[0] == 1 || (values[0] == 2 && job.candidates.size() > 1);
    return Fate{.fault = crashes ? Fate::Fault::kCrashes : Fate::Fault::kNone};
  };
  EXPECT_EQ(screen({{{1}, {2}, {3}}}),
            (Statuses{{1, Status::kCrash}, {2, Status::kOk}, {3, Status::kOk}}));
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
