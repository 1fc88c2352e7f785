#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "database/database.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "space/family_space.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

const Family& gemm_family() {
  return *find_builtin_family("gemm");
}

Device nvidia(const std::string& architecture) {
  return {"NVIDIA", "GPU", architecture, "Some card"};
}

Device radeon() {
  return {"AMD", "GPU", "gfx1100", "Some card"};
}

Space space_at(Precision precision, const NamedValues& given, const Device& device = {}) {
  const Family& gemm = gemm_family();
  const Problem problem{precision, gemm.sizes_with(given), {}, {device, ""}};
  return family_space(gemm, constraint_rules(gemm, kBuiltinSet, problem));
}

// Those of the rows that the database has for the default problems.
std::set<std::int64_t> methods_served(Precision precision, const Device& device) {
  std::set<std::int64_t> methods;
  for (const WeightedProblem& problem : gemm_family().problems) {
    database::Request request;
    request.sizes = {problem.sizes.begin(), problem.sizes.end()};
    methods.insert(
        database::lookup("gemm", precision, device, request).value().parameters.at("METHOD"));
  }
  return methods;
}

TEST(GemmDescription, MatrixUnitsAreOnlyForDevicesThatHaveThem) {
  const auto allows = [](const NamedValues& row, Precision precision, const Device& device) {
    const Family& gemm = gemm_family();
    const Problem problem{precision, gemm.sizes, {}, {device, ""}};
    return std::ranges::all_of(constraint_rules(gemm, kBuiltinSet, problem), [&](const Rule& rule) {
      return rule.holds(gemm.configuration_from(row));
    });
  };
  const NamedValues mma = {{"METHOD", 2}, {"TILE_N", 64}, {"WORK_N", 8}, {"DEPTH", 32}};
  EXPECT_TRUE(allows(mma, Precision::kHalf, nvidia("SM7.5")));
  EXPECT_FALSE(allows(mma, Precision::kHalf, nvidia("SM6.1")));
  EXPECT_FALSE(allows(mma, Precision::kHalf, radeon()));
  EXPECT_TRUE(allows(mma, Precision::kDouble, nvidia("SM8.6")));
  EXPECT_FALSE(allows(mma, Precision::kDouble, nvidia("SM7.5")));
  EXPECT_TRUE(allows(mma, Precision::kSingle, nvidia("SM8.0")));
  EXPECT_FALSE(allows(mma, Precision::kSingle, nvidia("SM8.9")));

  const NamedValues wgmma = {
      {"METHOD", 3}, {"WORK_M", 2}, {"WORK_N", 8}, {"DEPTH", 64}, {"SLABS", 4}};
  EXPECT_TRUE(allows(wgmma, Precision::kHalf, nvidia("SM9.0")));
  EXPECT_FALSE(allows(wgmma, Precision::kHalf, nvidia("SM8.9")));
  EXPECT_FALSE(allows(wgmma, Precision::kHalf, nvidia("SM12.0")));
}

TEST(GemmDescription, TheDatabaseServesEachKindOfDeviceItsOwnMethod) {
  for (const Precision precision : kPrecisions) {
    SCOPED_TRACE(number_of(precision));
    EXPECT_THAT(methods_served(precision, {}), testing::ElementsAre(0));
    EXPECT_THAT(methods_served(precision, radeon()), testing::ElementsAre(0));
    EXPECT_THAT(methods_served(precision, nvidia("SM6.1")), testing::ElementsAre(0));
  }
  for (const Precision precision : {Precision::kSingle, Precision::kDouble}) {
    EXPECT_THAT(methods_served(precision, {"Intel", "CPU", "", "Some processor"}),
                testing::ElementsAre(1));
  }
}

TEST(GemmDescription, OtherGenerationsGetTheRowsForTheirSizesThatTheyCanRun) {
  database::Request request;
  request.sizes = {{"m", 4096}, {"n", 4096}, {"k", 4096}};
  for (const std::string architecture : {"SM6.1", "SM7.5", "SM8.9", "SM9.0", "SM12.0"}) {
    SCOPED_TRACE(architecture);
    const database::Choice row =
        database::lookup("gemm", Precision::kHalf, nvidia(architecture), request).value();
    EXPECT_EQ(row.parameters.at("METHOD") == 3, architecture == "SM9.0");
    EXPECT_THAT(row.tuned_for, testing::IsSupersetOf(request.sizes));
  }
}

TEST(GemmDescription, TheCostKnowsOfIdleUnitsAndOfMatrixUnits) {
  const auto cost = [](const Device& device, std::int64_t n, const NamedValues& row) {
    database::detail::RowTest test(
        *find_table(database::builtin_tables(), "gemm", Precision::kHalf), {device},
        {.sizes = {{"m", 2048}, {"n", n}, {"k", 2048}}, .compute_units = 132});
    return test.cost_of(gemm_family().configuration_from(row));
  };
  const Device hopper = nvidia("SM9.0");
  const NamedValues large = {{"METHOD", 3}, {"TILE_M", 128}, {"TILE_N", 256}};
  const NamedValues small = {{"METHOD", 3}, {"TILE_M", 128}, {"TILE_N", 128}};
  EXPECT_LT(cost(hopper, 2048, large), cost(hopper, 2048, small));
  EXPECT_GT(cost(hopper, 1024, large), cost(hopper, 1024, small));
  EXPECT_EQ(cost(hopper, 2049, large), 2 * cost(hopper, 2048, large));
  EXPECT_GT(cost(hopper, 2048, {{"METHOD", 0}, {"TILE_M", 128}, {"TILE_N", 128}}),
            4 * cost(hopper, 2048, small));
  // Some vendors' compute units are far smaller than a work-group.
  EXPECT_EQ(cost({"Intel", "GPU", "", "Arc"}, 2048, small), 0);
}

TEST(GemmDescription, TheDefaultRowFitsASmallDevice) {
  const Family& gemm = gemm_family();
  const KernelSet& set = gemm.kernel_sets.at(kBuiltinSet);
  for (const Precision precision : kPrecisions) {
    const std::vector<std::int64_t> values =
        gemm.bind(gemm.fallback(), {precision, gemm.sizes, {}});
    EXPECT_TRUE(space_at(precision, {}).allows(gemm.fallback()));
    EXPECT_LT(set.local_memory.evaluate(values), 32 * 1024);
    for (const Launch& launch : set.procedure.launches) {
      EXPECT_LE(launch.local.at(0).evaluate(values), 256);
    }
  }
}

TEST(GemmDescription, EveryRowServesAnOddProblem) {
  const Space usual = space_at(Precision::kHalf, {}, nvidia("SM9.0"));
  const Space odd =
      space_at(Precision::kHalf, {{"m", 1}, {"n", 3}, {"k", 7}, {"a_offset", 1}}, nvidia("SM9.0"));
  Random random(1);
  for (int i = 0; i < 100; ++i) EXPECT_TRUE(odd.allows(usual.sample(random).value()));
}

TEST(GemmDescription, ALeadingDimensionMustCoverAColumn) {
  const Space space =
      space_at(Precision::kSingle, {{"m", 4}, {"k", 9}, {"transpose_a", 1}, {"lda", 8}});
  EXPECT_THAT(space.why_empty().value_or(""), testing::HasSubstr("lda must be at least"));
}

TEST(GemmDescription, TheBenchmarksUntunedProblemsAreNotTuned) {
  const auto untuned = read_problems(source_folder() / "bench/calls/untuned.csv", gemm_family());
  EXPECT_EQ(untuned.size(), 30U);
  for (const WeightedProblem& tuned : gemm_family().problems) {
    for (const WeightedProblem& problem : untuned) EXPECT_NE(problem.sizes, tuned.sizes);
  }
}

// The property test vouches for the kernel, so this one vouches for the reference.
TEST(GemmDescription, TheReferenceAgreesOnAConjugatedBatchWithGaps) {
  const TempFolder out;
  const std::string sizes =
      "m=37,n=21,k=530,batch=2,transpose_a=2,transpose_b=1,lda=533,ldb=22,ldc=40,a_offset=3,"
      "b_offset=2,c_offset=5,b_stride=0,c_stride=900";
  const Outcome tuned =
      run({program("hone"), "tune", "gemm", "--precision", "3232", "--evaluations", "1", "--size",
           sizes, "--out", out.path().string(), "--json"},
          // The installed library is timed too, and PoCL is slow to optimise its kernel.
          {{"TMPDIR", out.path().string()}, {"CLBLAST_BUILD_OPTIONS", "-cl-opt-disable "}});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_EQ(JsonValue::parse(tuned.out, "summary").items().at(0)["status"].text(), "complete");
}

}  // namespace
}  // namespace hone::test
