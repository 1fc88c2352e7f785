#include <algorithm>

#include "clblast/clblast_export.hpp"
#include "clblast/dialect.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/export.hpp"
#include "inputs/inputs.hpp"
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
    if (!file.text.empty())
      runs.push_back(full_reader().parse(file.text, file.name, remarks).value());
  }
  return runs;
}

TEST(Export, OnlyTheWinnerIsFastest) {
  for (const Family& family : builtin_families()) {
    if (!family.foreign_tuner) continue;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const Result result = sample_result(family.name, kClblastSet, seed);
      const NamedValues winner = name_values(result.parameter_names, result.winner);
      std::map<std::vector<std::string>, std::multimap<double, NamedValues>> sections;
      for (const hone::Run& run : exported_runs(result)) {
        for (std::size_t i = 0; i < run.times.size(); ++i) {
          sections[run.parameter_names].emplace(
              run.times[i], name_values(run.parameter_names, run.configuration(i)));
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

// The exported times of the winner, a finalist and a candidate that did not race.
std::vector<double> exported_times(const std::vector<double>& searched,
                                   const std::vector<double>& raced) {
  Result result = sample_result("pad", kClblastSet);
  result.measurements.resize(3);
  result.winner = result.measurements[0].values;
  for (std::size_t i = 0; i < 3; ++i) result.measurements[i].time_ms = searched[i];
  result.races = {{result.sizes, {result.measurements[0], result.measurements[1]}}};
  for (std::size_t i = 0; i < 2; ++i) result.races[0].measurements[i].time_ms = raced[i];
  return exported_runs(result).at(0).times;
}

TEST(Export, ComparesLikeWithLike) {
  using testing::ElementsAre;
  EXPECT_THAT(exported_times({1.01, 1.2, 2}, {1, 1.19}), ElementsAre(1, 1.19, 2));
  // The winner was lucky in the search.
  EXPECT_THAT(exported_times({0.347, 1.2, 2}, {1, 1.19}), ElementsAre(1, 1.19, 2));
  // The device was three times as slow during the race.
  EXPECT_THAT(exported_times({1, 1.19, 2}, {3, 3.57}), ElementsAre(3, 3.57, 6));
}

TEST(Export, SaysThatHoneMadeTheFileAndWithWhichScalars) {
  const auto text = [](Precision precision) {
    const Result result = sample_result("xgemv", kClblastSet, 1, precision);
    return export_for_clblast(result, *find_builtin_family("xgemv")).files.at(0).text;
  };
  EXPECT_THAT(text(Precision::kSingle),
              testing::AllOf(HasSubstr(R"("tuner": "Hone )"), HasSubstr(R"("alpha=2 beta=0.5")")));
  EXPECT_THAT(text(Precision::kComplexSingle), HasSubstr("alpha=2+0.5i beta=0.5+0.25i"));
}

TEST(Export, OfTwoSizesInClblastsFormatOneCounts) {
  const TempFolder folder;
  const std::vector<NamedValues> rows = {{{"VW", 1}, {"WGS", 256}, {"WPT", 1}}};
  replace_file(folder / "results/small.json", clblast_text("xaxpy", {{"n", 4096}}, rows));
  EXPECT_THAT(hone_db(folder.path(), {"export", "--out", "alone"}).err, HasSubstr("is for n=4096"));

  replace_file(folder / "results/clblast_xaxpy_32.json.txt",
               clblast_text("xaxpy", {{"n", 4194304}}, rows));
  const Outcome outcome = hone_db(folder.path(), {"export", "--out", "out"});
  EXPECT_THAT(outcome.err, HasSubstr("small.json is passed over"));
  EXPECT_THAT(outcome.out, HasSubstr("Wrote 1 file"));
  EXPECT_TRUE(fs::exists(folder / "out/clblast_xaxpy_32.json"));
}

TEST(Export, LeavesOutADeviceThatWouldBreakClblastsScript) {
  const TempFolder folder;
  Result result = sample_result("pad", kClblastSet);
  result.device.type = "default";
  save(result, folder / "results");
  const Outcome outcome = hone_db(folder.path(), {"export", "--out", "out"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the type 'default'"));
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST(Export, WritesT4WithEveryOutcomeAndTypedValues) {
  const TempFolder folder;
  Result result = sample_result("pad", kBuiltinSet);
  result.family = "mine";
  const Configuration odd = {text_value("float4"), number_value(0.5), boolean_value(true), -1};
  result.measurements.push_back({odd, Status::kWrongResult, 0, 0, 0, {}, "", 0, 0});
  save(result, folder / "results");
  ASSERT_EQ(hone_db(folder.path(), {"export", "--format", "t4", "--out", "out"}).status, 0);

  const JsonValue json = JsonValue::parse(content_of(folder / "out/mine_32_T4.json"), "T4");
  const std::vector<JsonValue> entries = json["results"].items();
  ASSERT_EQ(entries.size(), result.measurements.size());
  EXPECT_EQ(entries[0]["invalidity"].text(), "correct");
  EXPECT_EQ(entries[0]["measurements"].items().at(0)["value"].real(),
            result.measurements[0].time_ms);
  EXPECT_EQ(entries.back()["invalidity"].text(), "correctness");
  EXPECT_EQ(entries.back()["correctness"].integer(), 0);
  EXPECT_TRUE(entries.back()["times"].is_object());
  EXPECT_EQ(entries.back()["configuration"].line(),
            R"({"PAD_DIMX":"float4","PAD_DIMY":0.5,"PAD_WPTX":true,"PAD_WPTY":-1})");
  const Outcome replayed = run(
      {program("hone"), "replay", (folder / "out/mine_32_T4.json").string(), "--evaluations", "5"});
  EXPECT_EQ(replayed.status, 0) << replayed.err;
}

TEST(Export, WritesAT4FileForEachProblemWithOnlyItsTimes) {
  const TempFolder folder;
  Result result = sample_with_problems("pad", kBuiltinSet);
  for (Measurement& one : result.measurements) one.problem_ms = {1, 0};
  result.measurements[3].problem_ms[1] = 0.25;
  save(result, folder / "results");
  ASSERT_EQ(hone_db(folder.path(), {"export", "--format", "t4", "--out", "."}).status, 0);
  const JsonValue second = JsonValue::parse(content_of(folder / "pad_32_T4.2.json"), "T4");
  EXPECT_EQ(second["metadata"]["sizes"].named_integers(), result.problems[1].sizes);
  ASSERT_EQ(second["results"].items().size(), 1U);
  EXPECT_EQ(second["results"].items()[0]["times"]["runtimes"].line(), "[0.25]");
}

TEST(Export, NamesAnAmdCardWithoutABoardNameAsClblastDoes) {
  Result result = sample_result("pad", kClblastSet);
  result.device = {"AMD", "GPU", "gfx1100", "gfx1100"};
  EXPECT_EQ(exported_runs(result).at(0).device, (Device{"AMD", "GPU", "gfx1100", ""}));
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
  const Space space = stage_space(family, family.foreign_tuner->stages[0],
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
  EXPECT_THAT(refused.err, HasSubstr("hone tune --clblast"));
  EXPECT_FALSE(fs::exists(folder / "out"));
  EXPECT_EQ(hone_db(folder.path(), {"export", "--format", "csv", "--out", "out"}).status, 2);

  const Outcome insisted = hone_db(folder.path(), {"export", "--out", "out", "--mix-kernel-sets"});
  EXPECT_EQ(insisted.status, 0);
  EXPECT_THAT(insisted.err, HasSubstr("with --search clblast"));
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
    if (!family.foreign_tuner) continue;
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
