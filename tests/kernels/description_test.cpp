#include <algorithm>

#include "base/json.hpp"
#include "clblast/dialect.hpp"
#include "clblast/stage_sample.hpp"
#include "family/family_reader.hpp"
#include "space/family_space.hpp"
#include "tables/known_rows.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

Space space_of(const Family& family, NamedValues sizes, const std::string& set = kBuiltinSet) {
  sizes.insert(family.sizes.begin(), family.sizes.end());
  return family_space(family, constraint_rules(family, set, {Precision::kSingle, sizes, {}}));
}

TEST(Descriptions, DefaultsAreAllowedAndSafeAtEverySize) {
  EXPECT_GE(builtin_families().size(), 16U);
  for (const Family& family : builtin_families()) {
    EXPECT_TRUE(space_of(family, {}).allows(family.fallback())) << family.name;
    EXPECT_EQ(family.find_hazard(kClblastSet, family.fallback(), Precision::kSingle), nullptr);
    for (const NamedValues& sizes : family.race_sizes) {
      EXPECT_TRUE(space_of(family, sizes).allows(family.fallback())) << family.name;
    }
  }
}

TEST(Descriptions, SmallGemmDropsOnlyTheTilesThatDoNotFit) {
  const Family& family = *find_builtin_family("xgemm");
  const Space space = space_of(family, {{"m", 32}, {"n", 256}, {"k", 32}});
  EXPECT_TRUE(space.allows(family.configuration_from({{"MWG", 32}, {"NWG", 128}})));
  EXPECT_FALSE(space.allows(family.configuration_from({{"MWG", 64}, {"NWG", 128}})));
}

TEST(Descriptions, TransposeRefusesAnOblongMatrix) {
  const Space space = space_of(*find_builtin_family("transpose"), {{"m", 2}, {"n", 16}});
  EXPECT_THAT(space.why_empty().value_or(""), testing::HasSubstr("m and n must be equal"));
}

TEST(Descriptions, GemmOnlyLiftsTheHazardOfSquareTiles) {
  const Family& family = *find_builtin_family("xgemm");
  const auto is_hazard = [&](std::int64_t nwg, bool gemm_only) {
    return family.find_hazard(kClblastSet, family.configuration_from({{"GEMMK", 1}, {"NWG", nwg}}),
                              Precision::kSingle, gemm_only) != nullptr;
  };
  EXPECT_TRUE(is_hazard(32, false));
  EXPECT_FALSE(is_hazard(32, true));
  EXPECT_TRUE(is_hazard(64, true));
}

TEST(Descriptions, AllowEveryRowThatClblastShips) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  const KnownRows rows = clblast_rows(*checkout);
  for (const Family& family : builtin_families()) {
    if (!family.foreign_tuner) continue;
    const Space space = space_of(family, {}, kClblastSet);
    for (const Precision precision : family.precisions) {
      const std::vector<NamedValues> shipped = rows.starting_points(family.name, precision, {});
      EXPECT_FALSE(shipped.empty()) << family.name;
      for (const NamedValues& row : shipped) {
        const Configuration configuration = family.configuration_from(row);
        EXPECT_EQ(name_values(family.parameter_names(), configuration), row);
        EXPECT_TRUE(space.allows(configuration)) << to_text(row);
      }
    }
  }
}

// A stage's list as its file would hold it, on a GPU with the recorded one's limits.
std::vector<NamedValues> listed_members(const Family& family, const Stage& stage) {
  const KernelSet& set = family.kernel_sets.at(kClblastSet);
  const Problem problem{Precision::kSingle, family.sizes, {}};
  std::vector<Rule> rules = constraint_rules(family, kClblastSet, problem);
  const std::vector<Expression>& local = set.procedure.launches[stage.launch.value_or(0)].local;
  std::vector<const Expression*> reads = {&set.local_memory};
  for (const Expression& size : local) reads.push_back(&size);
  rules.push_back(make_rule(family, problem, "", reads, [&](std::span<const std::int64_t> values) {
    std::int64_t items = 1;
    for (const Expression& size : local) items *= size.evaluate(values);
    return items <= 1024 && set.local_memory.evaluate(values) <= 49152;
  }));
  const auto all = stage_space(family, stage, problem, rules).list(200'000).value();

  std::vector<NamedValues> members;
  for (const auto& member : sample_stage(family, stage, all, static_cast<double>(stage.fraction))) {
    const NamedValues values = name_values(family.parameter_names(), member);
    NamedValues& reported = members.emplace_back();
    for (const std::string& name : stage.reported) reported[name] = values.at(name);
  }
  return members;
}

std::vector<NamedValues> recorded_members(const std::filesystem::path& file) {
  std::vector<NamedValues> members;
  for (const JsonValue& result : JsonValue::parse(content_of(file), "")["results"].items()) {
    members.emplace_back(result["parameters"].named_integers()).erase("PRECISION");
  }
  return members;
}

TEST(Descriptions, StagesListWhatClblastsTunersMeasured) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "there are no recorded results";
  for (const Family& family : builtin_families()) {
    if (!family.foreign_tuner) continue;
    for (const Stage& stage : family.foreign_tuner->stages) {
      const std::string name = stage.name == "trsv_routine" ? "routine_xtrsv" : stage.name;
      auto recorded =
          recorded_members(*data / "clblast-results/h100" / ("clblast_" + name + "_32.json"));
      auto listed = listed_members(family, stage);
      std::ranges::sort(recorded);
      std::ranges::sort(listed);
      EXPECT_EQ(listed, recorded) << name;
    }
  }
}

}  // namespace
}  // namespace hone::test
