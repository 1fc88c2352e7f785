#include "results/check.hpp"

#include <algorithm>

#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "inputs/inputs.hpp"
#include "tests/submission/repository.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;

constexpr const char* kAccepted = "no error";

std::string verdict_on_text(const std::string& text) {
  Remarks remarks;
  return error_of([&] { full_reader().parse(text, "file", remarks); });
}

std::string verdict(const Result& result) {
  return verdict_on_text(to_text(result));
}

// Quiet times of 1, 2, 3, ... ms. The first two raced, and the first won.
Result ranked_result(const std::string& family, const std::string& kernel_set = kBuiltinSet) {
  Result result = sample_result(family, kernel_set);
  double time_ms = 0;
  for (Measurement& one : result.measurements) {
    one.time_ms = ++time_ms;
    one.spread = 0.001;
  }
  result.winner = result.measurements[0].values;
  result.races = {{result.sizes, {result.measurements[0], result.measurements[1]}}};
  return result;
}

Result with_winning_value(Result result, std::size_t index, std::int64_t value) {
  result.winner[index] = value;
  result.measurements[0].values = result.races[0].measurements[0].values = result.winner;
  return result;
}

TEST(Check, RefusesImpossibleValuesButNotInheritedOnes) {
  for (const std::int64_t value : {std::int64_t{0}, std::int64_t{-8}, std::int64_t{1} << 40}) {
    EXPECT_THAT(verdict(with_winning_value(ranked_result("pad"), 0, value)),
                HasSubstr("PAD_DIMX=" + std::to_string(value) + ", which is no possible value"));
  }
  EXPECT_THAT(verdict(with_winning_value(ranked_result("xdot"), 0, 48)),
              HasSubstr("powers of two"));
  EXPECT_EQ(verdict(with_winning_value(ranked_result("pad"), 0, 64)), kAccepted);
  // A family of the user's own, which only has the same name.
  Result own = with_winning_value(ranked_result("pad"), 0, 0);
  own.kernel_set = "mine";
  EXPECT_EQ(verdict(own), kAccepted);
}

TEST(Check, HoldsClblastsFilesToTheSameDescription) {
  const Family& family = *find_builtin_family("xgemm");
  NamedValues row = name_values(family.parameter_names(), family.fallback());
  // Files from before 2018 lack these.
  row.erase("GEMMK");
  row.erase("KREG");
  EXPECT_EQ(verdict_on_text(clblast_text("xgemm_1", family.sizes, {row})), kAccepted);
  NamedValues bad = row;
  bad["MWG"] = 7;
  EXPECT_THAT(verdict_on_text(clblast_text("xgemm_1", family.sizes, {bad, row})),
              HasSubstr("MWG=7"));

  bad["MWG"] = 0;
  Remarks remarks;
  const auto file =
      full_reader().parse(clblast_text("xgemm_1", family.sizes, {row, bad, row}), "file", remarks);
  EXPECT_EQ(file.value().times, (std::vector<double>{1, 3}));
  EXPECT_EQ(remarks.warnings.size(), 1U);
}

TEST(Check, RefusesAWinnerThatItsOwnMeasurementsContradict) {
  Result result = ranked_result("pad");
  result.winner = result.measurements.back().values;
  EXPECT_THAT(verdict(result), HasSubstr("times as slow as"));
  result.races.clear();
  EXPECT_THAT(verdict(result), HasSubstr("in its own measurements"));

  result = ranked_result("pad");
  result.winner = result.measurements[1].values;
  EXPECT_THAT(verdict(result), HasSubstr("2.00 times as slow"));

  result = ranked_result("pad");
  result.races[0].measurements[0].status = Status::kWrongResult;
  EXPECT_THAT(verdict(result), HasSubstr("failed in its own race"));

  result = sample_with_problems("pad", kBuiltinSet);
  EXPECT_EQ(verdict(result), kAccepted);
  result.problems[0].winner = result.problems[1].winner;
  EXPECT_THAT(verdict(result), HasSubstr("2.00 times as slow"));
}

TEST(Check, AcceptsWinnersThatAreNotTheFastestForAReason) {
  Result unlucky = ranked_result("pad");
  unlucky.measurements.resize(4);
  unlucky.measurements[0].time_ms = 5;
  EXPECT_EQ(verdict(unlucky), kAccepted);

  Result second = ranked_result("pad");
  second.winner = second.measurements[1].values;
  second.measurements[0].status = Status::kWrongInLibrary;
  EXPECT_EQ(verdict(second), kAccepted);

  Result safe = ranked_result("xgemv_fast", kClblastSet);
  safe.measurements.resize(2);
  safe.measurements[0].values = {1, 16, 4};
  safe.measurements[1].values = safe.winner = {1, 16, 1};
  safe.races[0].measurements = safe.measurements;
  EXPECT_EQ(verdict(safe), kAccepted);
}

TEST(Check, TheOverallRowOfAListNeedNotSuitEveryProblem) {
  Result result = ranked_result("xaxpy");
  result.measurements.resize(2);
  result.measurements[0].values = result.winner = {8, 256, 1};
  result.measurements[1].values = {1, 64, 1};
  result.sizes = {{"n", 64}};
  const NamedValues large = {{"n", 1 << 20}};
  result.races = {{result.sizes, {result.measurements[1]}}, {large, result.measurements}};
  result.problems = {{result.sizes, 1, {1, 64, 1}, 2, 0, 0}, {large, 100, result.winner, 1, 0, 0}};
  EXPECT_EQ(verdict(result), kAccepted);
  result.problems[0].winner = result.winner;
  EXPECT_THAT(verdict(result), HasSubstr("n must be a multiple of WGS * WPT * VW"));
}

TEST(Check, RefusesDatesThatAreNoneOrToCome) {
  Result result = ranked_result("pad");
  for (const char* date : {"2026-99-01T00:00:00Z", "2025-02-29T00:00:00Z", "2026-01-01T24:00:00Z",
                           "2026-01-01", "", "zzzz"}) {
    result.finished = date;
    EXPECT_THAT(verdict(result), HasSubstr("is not a date")) << date;
  }
  result.finished = "2999-01-01T00:00:00Z";
  EXPECT_THAT(verdict(result), HasSubstr("in the future"));
  for (const char* date : {"2024-02-29T23:59:59Z", "2024-02-29T23:59:59.5+00:00"}) {
    result.finished = date;
    EXPECT_EQ(verdict(result), kAccepted);
  }
}

TEST(Check, RealResultsPassAndAreThorough) {
  std::vector<std::string> folders = {(source_folder() / "results").string()};
  if (const auto data = test_data()) folders.push_back((*data / "clblast-results").string());
  Remarks remarks;
  for (const hone::Run& run : load_runs(folders, remarks)) {
    EXPECT_EQ(run.thoroughness.why, "") << run.origin;
  }
  EXPECT_EQ(verdict(read_result(source_folder() / "tests/data/format-1/xdot_32.json")), kAccepted);
}

TEST_F(Submit, EveryCommandMakesTheSameCheck) {
  save(with_winning_value(ranked_result("pad", kClblastSet), 0, 0), clone_ / "results");
  const std::string hone_db = program("hone-db");
  for (const std::vector<std::string>& command : {std::vector<std::string>{hone_db, "generate"},
                                                  {hone_db, "submit"},
                                                  {hone_db, "submit", "--check"},
                                                  {hone_db, "export", "--out", "out"},
                                                  {program("hone"), "verify"}}) {
    const Outcome outcome = run_in(clone_, command);
    EXPECT_EQ(outcome.status, 1) << command[1];
    EXPECT_THAT(outcome.err, HasSubstr("pad_32.json: the winner has PAD_DIMX=0")) << command[1];
  }
}

TEST(Thoroughness, GoesBySizesAndEvaluations) {
  const Family* family = find_builtin_family("xaxpy");
  Result result = sample_result("xaxpy", kBuiltinSet);
  const auto shortfall = [&] { return thoroughness_of(result, family).shortfall; };
  EXPECT_EQ(shortfall(), 0);
  result.sizes["n"] = 256;
  EXPECT_EQ(thoroughness_of(result, family).why, "n=256 is a toy size");
  result.problems = {{result.sizes, 1, result.winner, 1, 0, 0}};
  EXPECT_EQ(shortfall(), 0);

  result = sample_result("xaxpy", kBuiltinSet);
  result.measurements.resize(2);
  EXPECT_EQ(shortfall(), 0) << "its space may have been that small";
  result.search_finished.reset();
  EXPECT_EQ(thoroughness_of(result, family).why, "only 2 configurations were tried");
  EXPECT_FALSE(thoroughness_of(result, nullptr).is_slight());
  result.search_finished = false;
  EXPECT_TRUE(thoroughness_of(result, nullptr).is_slight());
  const int of_few = shortfall();
  result.sizes["n"] = 256;
  EXPECT_GT(shortfall(), of_few);
}

}  // namespace
}  // namespace hone::test
