#include "tuner/search/replay.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "tests/support/support.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/search/recorded_space.hpp"

namespace hone {
namespace {

using testing::ElementsAre;

std::string csv_error(const std::string& text) {
  return test::error_of([&] { parse_recorded_space(text, "s.csv"); });
}

TEST(RecordedSpace, ReadsTheSameHoweverItWasSaved) {
  const RecordedSpace plain = parse_recorded_space("A,B,time_ms\n1,16,2.5\n2,16,\n", "s.csv");
  EXPECT_THAT(plain.time_ms, ElementsAre(testing::Pair(Configuration{1, 16}, 2.5),
                                         testing::Pair(Configuration{2, 16}, std::nullopt)));
  const test::TempFolder folder;
  replace_file(folder / "s.csv",
               "\xEF\xBB\xBF\"Time_MS\", B,A\r\n\r\n,16.0,2\r\n25e-1,\"16\", 1\r\n,,");
  const RecordedSpace saved = read_recorded_space(folder / "s.csv");
  EXPECT_EQ(saved.names, plain.names);
  EXPECT_EQ(saved.time_ms, plain.time_ms);
}

TEST(RecordedSpace, ReadsSemicolonsAndDecimalCommas) {
  const RecordedSpace plain = parse_recorded_space("A,time_ms\n0.5,2.5\n2,\n", "s.csv");
  const RecordedSpace saved = parse_recorded_space("A;TIME_MS;\r0,5;2,5;\r2;;\r", "s.csv");
  EXPECT_EQ(saved.time_ms, plain.time_ms);
}

constexpr std::string_view kT4 = R"({"metadata": {"timeunit": "microseconds"}, "results": [
  {"configuration": {"T": "a", "N": 1}, "invalidity": "correct", "correctness": 1, "times": {},
   "measurements": [{"name": "time", "value": 2, "unit": "ms"}]},
  {"configuration": {"T": true, "N": 0.5}, "invalidity": "correct", "correctness": 1,
   "times": {"runtimes": [400, 600]}},
  {"configuration": {"T": "a", "N": 3}, "invalidity": "compile", "correctness": 0, "times": {}},
  {"configuration": {"T": "a", "N": 4}, "invalidity": "constraints", "correctness": 0}]})";

TEST(RecordedSpace, ReadsT4AndAnUnfinishedCacheFileAlike) {
  const RecordedSpace t4 = parse_recorded_json(kT4, "t4.json");
  EXPECT_THAT(t4.names, ElementsAre("N", "T"));
  EXPECT_THAT(
      t4.time_ms,
      ElementsAre(testing::Pair(Configuration{1, text_value("a")}, 2),
                  testing::Pair(Configuration{3, text_value("a")}, std::nullopt),
                  testing::Pair(Configuration{number_value(0.5), boolean_value(true)}, 0.5)));
  const RecordedSpace cache = parse_recorded_json(R"({"tune_params_keys": ["T", "N"], "cache": {
      "a,1": {"T": "a", "N": 1, "time": 2}, "True,0.5": {"T": true, "N": 0.5, "time": 0.5},
      "a,3": {"T": "a", "N": 3, "time": "CompilationFailedConfig"},
      )",
                                                  "cache.json");
  EXPECT_EQ(cache.time_ms, t4.time_ms);
}

TEST(RecordedSpace, DamagedT4IsReadOrRefusedByName) {
  const std::string_view letters = "\"[]{}.-e09x";
  Random random(1);
  for (int run = 0; run < 500; ++run) {
    std::string text(kT4);
    text[random.below(text.size())] = letters[random.below(letters.size())];
    ASSERT_THAT(test::error_of([&] { parse_recorded_json(text, "t4.json"); }),
                testing::AnyOf("no error", testing::StartsWith("t4.json:")))
        << text;
  }
}

TEST(RecordedSpace, HoldsFractionsAndTextsAsDescriptionsDo) {
  const RecordedSpace recorded =
      parse_recorded_space("A,B,time_ms\n10.50,b,1\n9,\"a,b\",2\n", "s.csv");
  EXPECT_EQ(recorded.time_ms.at({number_value(10.5), text_value("b")}), 1);
  EXPECT_EQ(recorded.time_ms.at({9, text_value("a,b")}), 2);
}

TEST(RecordedSpace, WhatBreaksAConstraintIsNoMemberHoweverACacheMarksIt) {
  const RecordedSpace cache = parse_recorded_json(R"({"tune_params_keys": ["N"], "cache": {
      "1": {"N": 1, "time": 2}, "2": {"N": 2, "time": "InvalidConfig"},
      "3": {"N": 3, "__error__": "InvalidConfig"}, "4": {"N": 4, "__error__": "RuntimeFailedConfig"}}})",
                                                  "c.json");
  EXPECT_THAT(cache.time_ms, ElementsAre(testing::Pair(Configuration{1}, 2),
                                         testing::Pair(Configuration{4}, std::nullopt)));
}

TEST(RecordedSpace, AnObjectiveOtherThanTimeIsRefused) {
  for (
      const char* text :
      {R"({"objective": "power", "tune_params_keys": ["N"], "cache": {"1": {"N": 1, "time": 2}}})",
       R"({"results": [{"configuration": {"N": 1}, "times": {"runtimes": [1]}, "objectives": ["power"]}]})"}) {
    EXPECT_THAT(test::error_of([&] { parse_recorded_json(text, "s.json"); }),
                testing::HasSubstr("the objective is 'power'"));
  }
}

TEST(RecordedSpace, ReadsTheResultsOfKtt) {
  const RecordedSpace ktt =
      parse_recorded_json(R"({"Metadata": {"TimeUnit": "Microseconds"}, "Results": [
      {"Status": "Ok", "TotalDuration": 250, "Configuration": [{"Name": "N", "Value": 8}, {"Name": "M", "Value": 1}]},
      {"Status": "CompilationFailed", "Configuration": [{"Name": "N", "Value": 4}, {"Name": "M", "Value": 2}]}]})",
                          "k.json");
  EXPECT_THAT(ktt.time_ms, ElementsAre(testing::Pair(Configuration{1, 8}, 0.25),
                                       testing::Pair(Configuration{2, 4}, std::nullopt)));
}

TEST(RecordedSpace, NamesTheLineAndTheCause) {
  const std::map<std::string, std::string> cases = {
      {"", "s.csv: the file is empty"},
      {"A,time_ms\n", "s.csv: there are no rows"},
      {"A,B\n1,2\n", "s.csv:1: expected the parameters' names and one time_ms"},
      {"A,A,time_ms\n", "s.csv:1: two columns are named 'A'"},
      {"A,time_ms\n\n1\n", "s.csv:3: expected 2 values, found 1"},
      {"A,time_ms\n1,0\n", "s.csv:2: time_ms is '0'"},
      {"A,time_ms\n1,nan\n", "s.csv:2: time_ms is 'nan'"},
      {"A,time_ms\n,1\n", "s.csv:2: 'A' has no value"},
      {"A,time_ms\n\"1,1\n", "s.csv:2: a quotation mark"},
      {"A,time_ms\n1,1\n1,2\n", "s.csv:3: an earlier row"},
      {"A" + std::string(kMaxCsvColumns, ','), "s.csv:1: over the limit of 64 columns"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(csv_error(text), testing::StartsWith(message));
}

TEST(RecordedSpace, DamagedTextIsReadOrRefusedByName) {
  const std::string_view letters = ",\"\n\r.-e19x ";
  Random random(1);
  for (int run = 0; run < 1000; ++run) {
    std::string text = "A,B,time_ms\n1,2,3.5\n2,2,\n4,x,1e2\n";
    for (int edit = 0; edit < 2; ++edit)
      text[random.below(text.size())] = letters[random.below(letters.size())];
    ASSERT_THAT(csv_error(text), testing::AnyOf("no error", testing::StartsWith("s.csv:"))) << text;
  }
}

TEST(Replay, PrintsTheBestAsJson) {
  const test::TempFolder folder;
  replace_file(folder / "s.csv", "A,B,C,time_ms\n1,0.5,x,4\n2,0.25,y,2\n3,0.5,x,\n");
  testing::internal::CaptureStdout();
  EXPECT_EQ(run_replay({.path = folder / "s.csv", .json = true}), 0);
  const JsonValue json = JsonValue::parse(testing::internal::GetCapturedStdout(), "output");
  EXPECT_EQ(json["evaluations"].integer(), 3);
  EXPECT_EQ(json["best_time_ms"].real(), 2);
  EXPECT_EQ(json["parameters"]["A"].integer(), 2);
  EXPECT_EQ(json["parameters"]["B"].real(), 0.25);
  EXPECT_EQ(json["parameters"]["C"].text(), "y");
}

TEST(Replay, ReadsAFileAsItIsPublished) {
#ifndef HONE_HAS_LIBARCHIVE
  GTEST_SKIP() << "Hone was built without libarchive";
#endif
  const test::TempFolder folder;
  replace_file(folder / "s.csv", "A,time_ms\n1,4\n2,2\n");
  ASSERT_EQ(test::run({"gzip", (folder / "s.csv").string()}).status, 0);
  testing::internal::CaptureStdout();
  EXPECT_EQ(run_replay({.path = folder / "s.csv.gz"}), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::HasSubstr("A=2"));
}

TEST(Replay, FailsWithoutAWinnerOrAKnownSearch) {
  const test::TempFolder folder;
  replace_file(folder / "s.csv", "A,time_ms\n1,\n");
  EXPECT_THAT(test::error_of([&] { run_replay({.path = folder / "s.csv"}); }),
              testing::HasSubstr("had failed"));
}

}  // namespace
}  // namespace hone
