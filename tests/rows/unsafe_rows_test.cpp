// A row that breaks another routine of CLBlast is handed out only on request.
#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "inputs/inputs.hpp"
#include "tables/header.hpp"
#include "tests/rows/fixture.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class UnsafeRows : public RowsTest {
 protected:
  // GEMMK=1 breaks SYRK, and with unequal tiles GEMM too.
  NamedValues row(std::int64_t gemmk, std::int64_t tile_m = 32) const {
    NamedValues values = {{"GEMMK", gemmk}, {"KREG", 1},  {"KWG", 1},      {"KWI", 1},
                          {"MDIMA", 8},     {"MDIMC", 8}, {"MWG", tile_m}, {"NDIMB", 8},
                          {"NDIMC", 8},     {"NWG", 32}};
    values.merge(name_values(xgemm_.parameter_names(), xgemm_.fallback()));
    return values;
  }

  // A stage of CLBlast's tuner, in which each entry takes a millisecond more than the one before.
  void add_stage(const std::string& stage, double time,
                 const std::vector<NamedValues>& rows) const {
    Json entries = Json::list();
    for (const NamedValues& values : rows)
      entries.add(Json::object({{"kernel", "Xgemm"}, {"time", time++}, {"parameters", values}}));
    replace_file(results_ / ("clblast_" + stage + "_32.json"),
                 Json::object({{"kernel_family", stage},
                               {"precision", "32"},
                               {"best_parameters", to_text(rows[0])},
                               {"clblast_device_type", "GPU"},
                               {"clblast_device_vendor", "Acme"},
                               {"clblast_device_name", "Anvil"},
                               {"results", entries}})
                     .pretty());
  }

  std::string generated(std::vector<std::string> flags = {}) const {
    std::filesystem::remove_all(folder_ / "db");
    flags.insert(flags.begin(), {"generate", "--out", "db"});
    call("hone-db", flags);
    const Table table = read_header(folder_ / "db", "xgemm", Precision::kSingle).value().table;
    const auto own =
        std::ranges::find(table.rows, Level::kDevice, [](const Row& one) { return one.key.level; });
    return to_text(name_values(table.parameter_names, own->values));
  }

  // The entry that CLBlast's script would pick from the exported files.
  std::string exported(std::vector<std::string> flags = {}) const {
    std::filesystem::remove_all(folder_ / "out");
    flags.insert(flags.begin(), {"export", "--out", "out"});
    call("hone-db", flags);
    Remarks remarks;
    const auto runs = load_runs({(folder_ / "out").string()}, remarks);
    return to_text(answers_of(runs, {.barred = Barred::kNoHazard}, remarks).at(0).overall());
  }

  const Family& xgemm_ = *find_builtin_family("xgemm");
};

TEST_F(UnsafeRows, OfClblastsOwnFilesTheBestSafeEntryWins) {
  add_stage("xgemm_11", 1, {row(1, 64), row(1)});
  add_stage("xgemm_2", 3, {row(1, 16), row(0, 64)});
  add_stage("xgemm_1", 9, {row(0)});
  EXPECT_EQ(generated(), to_text(row(0, 64)));
  EXPECT_EQ(generated({"--gemm-only"}), to_text(row(1)));
  EXPECT_EQ(generated({"--compat"}), to_text(row(1, 64)));

  EXPECT_EQ(exported({"--gemm-only"}), to_text(row(1)));
  EXPECT_EQ(exported(), to_text(row(0, 64)));
  EXPECT_THAT(content_of(folder_ / "out/clblast_xgemm_2_32.json"), Not(HasSubstr("GEMMK=1")));
  call("hone-db", {"export", "--format", "overrides", "--out", "."});
  EXPECT_THAT(content_of(folder_ / "hone_overrides.h"), HasSubstr("{0, 1, 1, 1, 8, 8, 64,"));
}

TEST_F(UnsafeRows, SubmitCommitsAndAttachesOnlyTheSafeOne) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  const std::string clone = (folder_ / "clone").string();
  ASSERT_EQ(run({"git", "clone", "-qs", "-c", "user.name=Test", "-c",
                 "user.email=test@example.invalid", checkout->string(), clone})
                .status,
            0);
  add_stage("xgemm_11", 1, {row(1)});
  add_stage("xgemm_1", 9, {row(0)});
  call("hone-db", {"submit", "--clblast", clone});
  EXPECT_THAT(run({"git", "-C", clone, "show"}).out,
              testing::ContainsRegex("Anvil[^0-9]*0, 1, 1, 1, 8"));
  EXPECT_THAT(content_of(folder_ / "clblast-anvil.zip"),
              testing::AllOf(HasSubstr("GEMMK=0"), Not(HasSubstr("GEMMK=1"))));
}

TEST_F(UnsafeRows, AResultThatWasTunedForGemmOnlyGivesItsBestSafeRow) {
  store(made_up(xgemm_, kClblastSet,
                {xgemm_.configuration_from(row(1)), xgemm_.configuration_from(row(0))}));
  EXPECT_EQ(generated(), to_text(row(0)));
  EXPECT_EQ(exported(), to_text(row(0)));
  EXPECT_EQ(generated({"--gemm-only"}), to_text(row(1)));
}

TEST_F(UnsafeRows, WithoutASafeEntryThereIsNoRow) {
  add_stage("xgemm_11", 1, {row(1)});
  EXPECT_THAT(call("hone-db", {"generate", "--out", "db"}).err,
              HasSubstr("no configuration is safe"));
  EXPECT_FALSE(read_header(folder_ / "db", "xgemm", Precision::kSingle));
}

}  // namespace
}  // namespace hone::test
