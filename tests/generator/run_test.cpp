// The one time that each configuration of a result gets, from which defaults are chosen.
#include "tables/run.hpp"

#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

using testing::DoubleEq;
using testing::Pointwise;

std::vector<Measurement> measured(const Timings& timings) {
  return demo_result({"Acme", "GPU", "", "One"}, timings).measurements;
}

TEST(RunTimes, WhatWasNotRacedIsNoBetterThanTheMiddleFinalist) {
  Result result = demo_result({"Acme", "GPU", "", "One"},
                              {{{1, 1}, 1}, {{2, 1}, 1}, {{3, 1}, 1}, {{4, 1}, 1.01}, {{5, 1}, 9}});
  result.races = {{result.sizes, measured({{{1, 1}, 1}, {{2, 1}, 1}, {{3, 1}, 1}})},
                  {{{"n", 1 << 20}}, measured({{{1, 1}, 10}, {{2, 1}, 40}, {{3, 1}, 90}})}};
  EXPECT_THAT(run_from(result, "").times, Pointwise(DoubleEq(), {1, 2, 3, 2, 9}));
}

TEST(RunTimes, InAListTheBestAtOneProblemIsNotTakenToBeGoodAtAll) {
  Result result =
      demo_result({"Acme", "GPU", "", "One"}, {{{1, 1}, 10}, {{2, 1}, 20}, {{3, 1}, 12}});
  const NamedValues large = {{"n", 1 << 20}};
  result.problems = {{result.sizes, 1, {1, 1}, 1, 0, 0}, {large, 1, {2, 1}, 50, 0, 0}};
  result.races = {{result.sizes, measured({{{1, 1}, 1}})},
                  {large, measured({{{2, 1}, 50}, {{1, 1}, 100}})}};
  EXPECT_THAT(run_from(result, "").times, Pointwise(DoubleEq(), {10, 20, 12}));
}

}  // namespace
}  // namespace hone::test
