// What hone run takes from a folder of results.
#include "preload/servings.hpp"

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
    EXPECT_THAT(servings.products, SizeIs(1));
    EXPECT_THAT(servings.winners, SizeIs(1));
    EXPECT_THAT(servings.troubles, ElementsAre(HasSubstr("gemm_64.json")));
  }
}

}  // namespace
}  // namespace hone::test
