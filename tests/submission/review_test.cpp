#include <fmt/core.h>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "tests/submission/repository.hpp"

namespace hone::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Review : public Submit {
 protected:
  std::string review(const std::vector<std::string>& arguments = {"review"}) const {
    const Outcome outcome = hone_db(clone_, arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
};

TEST_F(Review, ComparesRowsAndSaysForWhomDefaultsMoved) {
  EXPECT_THAT(review(), HasSubstr("No result or header changes"));
  const Result old = sample_result("pad", kBuiltinSet, 7);
  // The new card is fastest with what was the old one's second best, and slow with its winner.
  result_.measurements = old.measurements;
  result_.races = old.races;
  result_.winner = old.baseline->values;
  result_.races[0].measurements[0].time_ms = 0.08;
  result_.races[0].measurements[1].time_ms = 2 * old.winner_measurement().time_ms;
  const double gain = 0.08 / result_.winner_measurement().time_ms;
  save(result_, clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"submit"}).status, 0);

  const std::string text = review();
  EXPECT_THAT(text,
              AllOf(HasSubstr(fmt::format("{:.2f}x as fast as the architecture row", gain)),
                    HasSubstr("0.50x as fast as Old Card, another row"),
                    HasSubstr("architecture, moved"), HasSubstr("untuned NVIDIA GPUs of SM8.6"),
                    HasSubstr(fmt::format("{:.2f}x as fast on Test Card 1", gain))));
  EXPECT_THAT(text, testing::Not(HasSubstr("## Warnings")));
  EXPECT_THAT(review({"review", "--base", "HEAD"}), HasSubstr("No result or header changes"));
  EXPECT_EQ(hone_db(clone_, {"review", "--base", "nothing"}).status, 1);
}

TEST_F(Review, PutsEachDoubtFirst) {
  Result worse = sample_result("pad", kBuiltinSet, 7);
  worse.device.name = "Old Card";
  worse.source_hash = "0";
  worse.races[0].measurements[0].spread = 0.4;
  for (Measurement& one : worse.races[0].measurements) one.time_ms *= 2;
  save(worse, clone_ / "results");
  Result odd = sample_result("xger", kClblastSet);
  odd.sizes = odd.races[0].sizes = {{"m", 1000}, {"n", 1024}};
  save(odd, clone_ / "results");
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
  replace_file(clone_ / "README", "more\n");

  const std::string text = review();
  EXPECT_THAT(text.substr(0, text.find("## Old Card")),
              AllOf(HasSubstr("stale"), HasSubstr("noise"), HasSubstr("unusual size 1000 × 1024"),
                    HasSubstr("unverified"), HasSubstr("slower than in its committed result"),
                    HasSubstr("changed: README")));
}

TEST_F(Review, ReportsBadResultsAndRowsWithoutOne) {
  save(result_, folder_ / "elsewhere");
  ASSERT_EQ(hone_db(clone_, {"generate", "results", "../elsewhere"}).status, 0);
  EXPECT_THAT(review(), AllOf(HasSubstr("## Must be fixed"), HasSubstr("no result for"),
                              HasSubstr("pad 32, Test Card 1 (SM8.6)")));
  result_.finished = "2999-01-01T00:00:00Z";
  save(result_, clone_ / "results");
  EXPECT_THAT(review(), HasSubstr("in the future"));
}

TEST_F(Review, ShowsEveryRowOfALargeContributionOnOneScreen) {
  for (const char* family : {"copy", "pad", "xaxpy", "xdot", "xger"}) {
    for (const Precision precision : kPrecisions) {
      save(sample_result(family, kBuiltinSet, 1, precision), clone_ / "results");
    }
  }
  ASSERT_EQ(hone_db(clone_, {"generate"}).status, 0);
  const std::string text = review();
  EXPECT_LT(split(text, '\n').size(), 45U) << text;
  EXPECT_THAT(text,
              AllOf(HasSubstr("| family | 16 | 32 | 64 | 3232 | 6464 |"), HasSubstr("| xger |"),
                    HasSubstr("over Old Card"), HasSubstr("also new for untuned NVIDIA GPUs")));
}

}  // namespace
}  // namespace hone::test
