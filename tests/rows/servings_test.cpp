// What hone run takes from a folder of results.
#include "preload/servings.hpp"

#include <functional>

#include "base/files.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "tests/rows/fixture.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class HoneRun : public RowsTest {
 protected:
  HoneRun() {
    replace_file(library_, "one build");
    const Family& gemm = *find_builtin_family("gemm");
    product_ = made_up(gemm, kBuiltinSet, {gemm.fallback()});
    product_.source_hash = read_kernel_source(gemm, kBuiltinSet).hash;
    product_.problems = {{product_.sizes, 1, product_.winner, 1, 1, 2}};
    winner_ = made_up(*find_builtin_family("xgemv_fast"), kClblastSet, {{1, 32, 1}});
    winner_.verified = {"gemv"};
    product_.library = winner_.library = library_fingerprint(library_);
  }

  preload::Servings read(bool serves_all = false) const {
    store(product_);
    store(winner_);
    return preload::read_servings(results_, device_, library_, serves_all);
  }

  // Two rows on the corners of the cell from 64 to 256 in m and n, where the library takes 4 ms.
  void time_a_cell(const std::function<std::vector<double>(std::int64_t, std::int64_t)>& call_ms) {
    const Family& gemm = *find_builtin_family("gemm");
    const Configuration other = gemm.configuration_from({{"DEPTH", 16}});
    product_.measurements.resize(2, product_.measurements[0]);
    product_.measurements.back().values = other;
    product_.problems.resize(2, {gemm.sizes_with({{"n", 64}}), 1, other, 1, 1, 1});
    product_.surroundings = {{{product_.winner, other}, {}}};
    for (const std::int64_t m : {64, 256}) {
      for (const std::int64_t n : {64, 256}) {
        product_.surroundings[0].points.push_back(
            {gemm.sizes_with({{"m", m}, {"n", n}}), call_ms(m, n), {4, 2}, 4});
      }
    }
  }

  // The DEPTH of the row that serves the shape, or else 0 if it was timed and -1 if not.
  std::int64_t depth_at(std::int64_t m, std::int64_t n, bool row_major = false) const {
    const preload::Servings servings = read();
    const preload::Verdict verdict =
        servings.judge({Precision::kSingle, m, n, 1024, 1, 0, 0, row_major}, true);
    if (verdict.outcome == preload::Outcome::kServed)
      return servings.rows.at(verdict.row).at("DEPTH");
    return verdict.outcome == preload::Outcome::kNotFaster ? 0 : -1;
  }

  void expect_neither(const std::string& cause) const {
    const preload::Servings servings = read();
    EXPECT_THAT(servings.products, IsEmpty());
    EXPECT_THAT(servings.winners, IsEmpty());
    const auto tells = AllOf(HasSubstr(cause), HasSubstr("hone tune"));
    EXPECT_THAT(servings.troubles, ElementsAre(tells, tells));
  }

  std::filesystem::path library_ = folder_ / "library";
  Result product_;
  Result winner_;
};

TEST_F(HoneRun, AppliesNothingThatAnotherDriverMeasured) {
  product_.details.driver_version = winner_.details.driver_version = "0.9";
  expect_neither("the driver 0.9");
  EXPECT_FALSE(read(true).has_results);
}

TEST_F(HoneRun, AppliesNothingAfterTheLibraryHasChanged) {
  replace_file(library_, "another build");
  expect_neither("this build of CLBlast");
}

TEST_F(HoneRun, AppliesNoWinnerThatIsUnverifiedOrUnsafe) {
  winner_.verified.clear();
  EXPECT_THAT(read().winners, IsEmpty());
  EXPECT_THAT(read().troubles, ElementsAre(HasSubstr("without --no-verify")));
  winner_.verified = {"gemv"};
  winner_.measurements.push_back(winner_.measurements[0]);
  winner_.winner = winner_.measurements[0].values = {1, 32, 2};
  EXPECT_THAT(read().winners, IsEmpty());
  EXPECT_THAT(read().troubles, ElementsAre(HasSubstr("not safe")));
}

TEST_F(HoneRun, ServesACellOnlyWithARowThatGainsAtEveryCorner) {
  time_a_cell([](std::int64_t m, std::int64_t n) {
    return std::vector{n == 64 ? 1 : 3.5, m == 256 && n == 64 ? 3.5 : 2};
  });
  EXPECT_EQ(depth_at(100, 64), 8);
  EXPECT_EQ(depth_at(64, 100), 16);
  EXPECT_EQ(depth_at(100, 256), 16);
  EXPECT_EQ(depth_at(100, 100), 0);
  EXPECT_EQ(depth_at(63, 64), -1);
  EXPECT_EQ(depth_at(64, 257), -1);
  // A call that is not aligned has times of its own.
  EXPECT_EQ(read().judge({Precision::kSingle, 100, 100, 1024, 1}, false).gain, 2);
  product_.surroundings[0].points.pop_back();
  EXPECT_EQ(depth_at(100, 256), -1);
}

TEST_F(HoneRun, ServesNoCellThatIsTooWideAndNoRowThatWasWrong) {
  time_a_cell([](std::int64_t, std::int64_t) { return std::vector{2.0, 1.0}; });
  EXPECT_EQ(depth_at(100, 100), 16);
  Measurement wrong = product_.measurements.back();
  wrong.status = Status::kWrongResult;
  product_.checks = {{find_builtin_family("gemm")->sizes_with({{"m", 97}}), {wrong}}};
  EXPECT_NE(depth_at(100, 100), 16);
  product_.checks.clear();
  for (auto& point : product_.surroundings[0].points) {
    if (point.sizes["m"] == 256) point.sizes["m"] = 384;
  }
  EXPECT_EQ(depth_at(100, 100), -1);
}

TEST_F(HoneRun, ServesOnlyTunedShapesWhereNothingWasRightAtAnAwkwardSize) {
  time_a_cell([](std::int64_t, std::int64_t) { return std::vector{2.0, 1.0}; });
  EXPECT_EQ(depth_at(100, 100), 16);
  product_.divisors = {{{"m", 8}}};
  EXPECT_EQ(depth_at(100, 100), -1);
  EXPECT_GT(depth_at(product_.sizes.at("m"), product_.sizes.at("n")), 0);
}

TEST_F(HoneRun, ServesOnlyInTheLayoutThatWasTimed) {
  time_a_cell([](std::int64_t, std::int64_t) { return std::vector{1.0, 2.0}; });
  for (const std::int64_t size : {100, 1024}) {
    product_.library_setting = {};
    EXPECT_EQ(depth_at(size, size, false), 8);
    EXPECT_EQ(depth_at(size, size, true), 8);
    product_.library_setting = {{"row_major", 1}};
    EXPECT_EQ(depth_at(size, size, false), -1);
    EXPECT_EQ(depth_at(size, size, true), 8);
  }
}

TEST_F(HoneRun, ServesNothingThatWasTimedWithOtherWinnersInTheLibrary) {
  const Family& copy = *find_builtin_family("copy");
  winner_ = made_up(copy, kClblastSet, {copy.fallback()});
  winner_.verified = {"GEMM"};
  winner_.library = product_.library;
  EXPECT_EQ(depth_at(1024, 1024), -1);
  EXPECT_THAT(read().troubles, ElementsAre(HasSubstr("other winners")));
  product_.library_setting = preload::setting_of(read().winners, Precision::kSingle);
  EXPECT_EQ(depth_at(1024, 1024), 8);
}

TEST_F(HoneRun, PassesOverDamagedTimesOfAGrid) {
  for (const std::vector<double>& call_ms : {std::vector{1.0}, {1.0, 0.0}}) {
    time_a_cell([&](std::int64_t, std::int64_t) { return call_ms; });
    EXPECT_THAT(read().troubles, ElementsAre(HasSubstr("call_ms")));
  }
}

TEST_F(HoneRun, PassesOverOnlyTheFilesThatAreBadOrWorse) {
  Result lesser = product_;
  lesser.finished = "2026-02-01T12:00:00Z";
  lesser.problems[0].library_ms = 1;
  lesser.search_finished = false;
  store(lesser, ".slight.json");
  lesser.complete = false;
  store(lesser, ".partial.json");
  replace_file(results_ / "._gemm_32.json", "metadata");
  replace_file(results_ / "gemm_64.json", "{");
  for (const bool serves_all : {false, true}) {
    const preload::Servings servings = read(serves_all);
    EXPECT_EQ(servings.judge({Precision::kSingle, 1024, 1024, 1024, 1}, true).gain, 2);
    EXPECT_THAT(servings.winners, SizeIs(1));
    EXPECT_THAT(servings.troubles, ElementsAre(HasSubstr("gemm_64.json")));
  }
}

}  // namespace
}  // namespace hone::test
