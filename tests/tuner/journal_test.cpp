#include "tuner/tuning/journal.hpp"

#include "tests/support/support.hpp"

namespace hone {
namespace {

class JournalTest : public testing::Test {
 protected:
  static Measurement timed(std::int64_t value) {
    return {{value}, Status::kOk, 0.5, 0.01, 3, {}, "", 0.2, 1};
  }

  std::string write_three() const {
    Journal journal(file_, conditions_, false);
    for (const std::int64_t value : {1, 2, 3}) {
      journal.begin({work_name(Configuration{value})});
      journal.add(timed(value));
    }
    return test::content_of(file_);
  }

  test::TempFolder folder_;
  std::filesystem::path file_ = folder_ / "a.journal";
  Conditions conditions_ = {{"driver", "1.0"}, {"parameters", "A"}};
};

TEST_F(JournalTest, CutAnywhereItKeepsEveryWholeRecordAndCanGoOn) {
  const std::string text = write_three();
  std::size_t kept_before = 0;
  for (std::size_t size = 0; size <= text.size(); size += size + 7 > text.size() ? 1 : 7) {
    // As a power cut leaves it.
    replace_file(file_, text.substr(0, size) + std::string(size % 2 * 9, '\0'));
    Journal(file_, conditions_, false).add(timed(9));
    const Journal again(file_, conditions_, false);
    EXPECT_EQ(again.measurements().back(), timed(9));
    EXPECT_GE(again.measurements().size() - 1, kept_before);
    kept_before = again.measurements().size() - 1;
  }
  EXPECT_EQ(kept_before, 3U);
}

TEST_F(JournalTest, OtherConditionsStartAgainAndLoseNothing) {
  const std::string text = write_three();
  conditions_["driver"] = "2.0";
  const Journal journal(file_, conditions_, false);
  EXPECT_EQ(journal.what_changed(), "the driver changed from '1.0' to '2.0'");
  EXPECT_TRUE(journal.measurements().empty());
  EXPECT_EQ(test::content_of(folder_ / "a.journal.old"), text);
}

TEST_F(JournalTest, DamageIsNamedAndLeftAlone) {
  const std::string text = write_three();
  const std::vector<std::array<std::string, 3>> cases = {
      {"\"version\":1", "\"version\":2", "a.journal:1: version: the journal is newer"},
      {"0.5", "NaN", "a.journal:3: not valid JSON"},
      {"0.5", "1e300", "a.journal:3: measured.time_ms: 1e+300 is not in"},
      {"[1]", "[1,2]", "a.journal:3: measured.values: expected 1 values"},
      {"[1]", std::string(99, '['), "a.journal:3: nested deeper"},
      {"hone-journal", "other", "not a journal"}};
  for (const auto& [from, to, message] : cases) {
    const std::string damaged = std::string(text).replace(text.find(from), from.size(), to);
    replace_file(file_, damaged);
    EXPECT_THAT(test::error_of([&] { const Journal opened(file_, conditions_, false); }),
                testing::HasSubstr(message));
    EXPECT_EQ(test::content_of(file_), damaged);
  }
  EXPECT_TRUE(Journal(file_, conditions_, true).measurements().empty());
}

TEST_F(JournalTest, OnlyOneRunWritesIt) {
  const Journal first(file_, conditions_, false);
  EXPECT_THAT(test::error_of([&] { const Journal second(file_, conditions_, true); }),
              testing::HasSubstr("another run"));
}

TEST_F(JournalTest, UnfinishedWorkCountsAgainstIt) {
  {
    Journal journal(file_, conditions_, false);
    journal.begin({"killed", "stopped"});
    journal.drop("stopped");
  }
  os::File(file_).append("{\"begin\":[\"rebooted\"],\"boot\":1}\n");
  const Journal journal(file_, conditions_, false);
  EXPECT_EQ(journal.deaths_during("stopped"), 0);
  EXPECT_EQ(journal.deaths_during("killed"), 1);
  EXPECT_EQ(journal.deaths_during("rebooted"), 2);
}

// Every later release must still open these.
TEST(StoredFormats, VersionOneOpensWhole) {
  const auto folder = test::source_folder() / "tests/data/format-1";
  const JournalContent journal =
      parse_journal(test::content_of(folder / "xdot_32.journal"), "journal");
  const Result result = read_result(folder / "xdot_32.json");
  EXPECT_EQ(journal.measurements.size(), 6U);
  EXPECT_EQ(journal.measurements, result.measurements);
  EXPECT_EQ(journal.races.at(0).race, result.races.at(0));
  EXPECT_EQ(to_text(result), test::content_of(folder / "xdot_32.json"));
}

TEST(StoredFormats, TimesAtARaceSizeOpenAsThoseAtASecondProblem) {
  const auto folder = test::source_folder() / "tests/data/format-1";
  const Result result = read_result(folder / "scale_32.json");
  const JsonValue stored = JsonValue::parse(test::content_of(folder / "scale_32.json"), "stored");
  ASSERT_EQ(result.measurements.size(), 4U);
  const JsonValue first = stored["measurements"].items().at(0);
  EXPECT_THAT(result.measurements[0].problem_ms,
              testing::ElementsAre(first["time_ms"].real(), first["further_ms"].real()));
  EXPECT_EQ(parse_journal(test::content_of(folder / "scale_32.journal"), "journal").measurements,
            result.measurements);
  EXPECT_EQ(result_from(JsonValue::parse(to_text(result), "again")), result);
}

TEST(StoredFormats, AListOpensWhole) {
  const auto folder = test::source_folder() / "tests/data/format-1";
  const Result result = read_result(folder / "xaxpy_32.json");
  EXPECT_EQ(to_text(result), test::content_of(folder / "xaxpy_32.json"));
  const JournalContent journal =
      parse_journal(test::content_of(folder / "xaxpy_32.journal"), "journal");
  for (const Race& race : result.races)
    EXPECT_THAT(journal.races, testing::Contains(testing::Field(&RaceRecord::race, race)));
}

}  // namespace
}  // namespace hone
