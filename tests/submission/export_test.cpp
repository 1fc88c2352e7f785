#include <algorithm>

#include "clblast/clblast_export.hpp"
#include "clblast/dialect.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/export_lists.hpp"
#include "generator/inputs/inputs.hpp"
#include "space/family_space.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<hone::Run> exported_runs(const Result& result) {
  std::vector<Run> runs;
  Remarks remarks;
  for (const ClblastFile& file :
       export_for_clblast(result, *find_builtin_family(result.family)).files) {
    if (!file.text.empty()) runs.push_back(parse_run(file.text, file.name, remarks).value());
  }
  return runs;
}

bool was_measured(double time, const Result& result) {
  std::vector<Measurement> all = result.measurements;
  all.insert(all.end(), result.races[0].measurements.begin(), result.races[0].measurements.end());
  return std::ranges::any_of(all, [&](const Measurement& one) {
    return one.time_ms == time || std::ranges::count(one.launch_ms, time) > 0;
  });
}

TEST(Export, OnlyTheWinnerIsFastestAndNoTimeIsInvented) {
  for (const Family& family : builtin_families()) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const Result result = sample_result(family.name, kClblastSet, seed);
      const NamedValues winner = name_values(result.parameter_names, result.winner);
      std::map<std::vector<std::string>, std::multimap<double, NamedValues>> sections;
      for (const hone::Run& run : exported_runs(result)) {
        for (std::size_t i = 0; i < run.times.size(); ++i) {
          sections[run.parameter_names].emplace(
              run.times[i], name_values(run.parameter_names, run.configuration(i)));
          EXPECT_TRUE(family.is_threshold || was_measured(run.times[i], result)) << family.name;
        }
      }
      NamedValues picked;
      for (const auto& [names, timings] : sections) {
        const auto [first, last] = timings.equal_range(timings.begin()->first);
        for (auto best = first; best != last; ++best) EXPECT_EQ(best->second, first->second);
        picked.insert(first->second.begin(), first->second.end());
      }
      EXPECT_EQ(picked, winner) << family.name << " seed " << seed;
    }
  }
}

TEST(Export, ScoresThresholdsAsClblastDoes) {
  Result result = sample_result("gemm_routine", kClblastSet);
  result.measurements.clear();
  for (Race& race : result.races) {
    race.measurements[0].time_ms = race.sizes["m"] >= 960 ? 1 : 3;
    race.measurements[1].time_ms = 2;
    result.measurements.push_back({{race.sizes["m"]}, Status::kOk, 1, 0, 1, {}, "", 0, 0});
  }
  result.winner = {960};
  const hone::Run run = exported_runs(result).at(0);
  ASSERT_EQ(run.times.size(), 31U);
  EXPECT_EQ(run.times[0], 18.809);  // 100 * (13 / 30)^2 + 31 / 1000
  EXPECT_EQ(run.times[13], 0.018);
  EXPECT_EQ(run.times[14], 0.017);
  EXPECT_EQ(run.times[15], 0.127);
}

TEST(Export, KnowsWhetherTheFixedListsAreCovered) {
  const Family& family = *find_builtin_family("pad");
  Result result = sample_result("pad", kClblastSet);
  EXPECT_GT(untried_in_fixed_lists(result, family), 0U);
  result.measurements.clear();
  const Space space = stage_space(family, family.clblast_tuner->stages[0],
                                  {result.precision, result.sizes, {}}, {});
  for (const Configuration& member : space.list(1000).value_or(std::vector<Configuration>())) {
    // A device with small work-groups.
    if (member[0] * member[1] <= 128)
      result.measurements.push_back({member, Status::kOk, 1, 0, 1, {}, "", 0, 0});
  }
  result.search = "clblast";
  EXPECT_EQ(untried_in_fixed_lists(result, family), 0U);
  result.measurements.pop_back();
  EXPECT_EQ(untried_in_fixed_lists(result, family), 1U);
}

TEST(Export, WarnsOfGapsAndRefusesOtherKernels) {
  const TempFolder folder;
  save(sample_result("pad", kBuiltinSet), folder / "results");
  const Outcome refused = hone_db(folder.path(), {"export", "--format", "clblast", "--out", "out"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--mix-kernel-sets"));
  EXPECT_FALSE(fs::exists(folder / "out"));
  EXPECT_EQ(hone_db(folder.path(), {"export", "--format", "csv", "--out", "out"}).status, 2);

  const Outcome insisted = hone_db(folder.path(), {"export", "--out", "out", "--mix-kernel-sets"});
  EXPECT_EQ(insisted.status, 0);
  EXPECT_THAT(insisted.err, HasSubstr("hone tune pad --precision 32 --search clblast"));
  EXPECT_THAT(content_of(folder / "out/clblast_pad_32.json"),
              testing::StartsWith("{\n  \"kernel_family\": \"pad\",\n"));
}

TEST(Export, GivesEachDeviceAFolder) {
  const TempFolder folder;
  Result result = sample_result("trsv_routine", kClblastSet);
  save(result, folder / "results");
  result.device.name = kHostileName;
  save(result, folder / "results");
  ASSERT_EQ(hone_db(folder.path(), {"export", "--out", "out"}).status, 0);
  EXPECT_TRUE(fs::exists(folder / "out/test-card-1-sm8-6/clblast_routine_xtrsv_32.json"));
  EXPECT_EQ(load_inputs({folder / "out"}).runs.at(0).device.name, kHostileName);
}

TEST(Export, ClblastsScriptPicksTheRowsThatGenerateDoes) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  const TempFolder folder;
  std::vector<Result> results;
  for (const Family& family : builtin_families()) {
    for (const Precision precision : family.precisions) {
      save(results.emplace_back(sample_result(family.name, kClblastSet, results.size(), precision)),
           folder / "results");
    }
  }
  for (const char* copy : {"theirs", "ours"})
    git(folder.path(), {"clone", "-qs", checkout->string(), copy});
  replace_file(folder / "theirs/scripts/database/database.json", R"({"sections": []})");
  ASSERT_EQ(hone_db(folder.path(), {"export", "--out", "out"}).status, 0);
  const Outcome script =
      run_in(folder.path(), {"python3", "theirs/scripts/database/database.py", "out", "theirs"});
  ASSERT_EQ(script.status, 0) << script.err;
  ASSERT_EQ(hone_db(folder.path(), {"generate", "--clblast", "ours"}).status, 0);

  for (const Result& result : results) {
    for (const char* copy : {"theirs", "ours"}) {
      const Header header = read_header(folder / copy / "src/database", result.family,
                                        result.precision, kClblastDialect)
                                .value();
      const auto row = header.find_row(result.device).value();
      EXPECT_EQ(row.level, Level::kDevice);
      EXPECT_EQ(row.parameters, name_values(result.parameter_names, result.winner))
          << copy << " " << result.family;
    }
  }
}

}  // namespace
}  // namespace hone::test
