#include "family/problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/random.hpp"
#include "family/family_reader.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::StartsWith;

const Family& matrix_family() {
  static const Family family = parse_family(R"({
    "name": "matrix", "sources": ["k.cl"], "parameters": {"P": [1]},
    "sizes": {"m": 4, "n": 8, "flip": 0, "a_length": "(flip ? m : n) * ld", "ld": "flip ? n : m"},
    "problems": [{"m": 2, "calls": 3}],
    "buffers": {"a": {"elements": "a_length", "role": "output"}},
    "launches": [{"kernel": "k", "arguments": ["a"], "global": [1]}]})",
                                            "f.json");
  return family;
}

// The problems on one line, or the error.
std::string read_as(const std::string& text) {
  std::string shown;
  const std::string error = test::error_of([&] {
    for (const WeightedProblem& problem :
         problems_in(parse_problems(text, "p.csv", matrix_family()), Precision::kSingle)) {
      shown += fmt::format("{} x{};", to_text(problem.sizes), problem.calls);
    }
  });
  return shown.empty() ? error : shown;
}

TEST(Problems, DerivedSizesFollowTheOthersUnlessGiven) {
  const Family& family = matrix_family();
  const auto length = [&](const NamedValues& given) {
    return family.all_sizes({Precision::kSingle, family.sizes_with(given), {}}).at("a_length");
  };
  EXPECT_EQ(length({}), 32);
  EXPECT_EQ(length({{"ld", 10}, {"flip", 1}}), 40);
  EXPECT_EQ(to_text(family.problems.at(0).sizes), "flip=0 m=2 n=8");
  EXPECT_EQ(family.problems[0].calls, 3);
}

TEST(Problems, ReadTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"m,ld,calls\n2,,1.5\n3,9,1\n",
        "\xef\xbb\xbfsep=;\r\nCalls;\"M\";LD;\r\n1,5;2,0;;\r\n;;;\r\n;3;9;",
        "m\tld\tcalls\tPrecision\r2\t\t1\t32\r3\t9\t\t\r2\t\t.5\t\r5\t\t1\t64\r7\t\t0\t"}) {
    EXPECT_EQ(read_as(text), "flip=0 m=2 n=8 x1.5;flip=0 ld=9 m=3 n=8 x1;") << text;
  }
}

TEST(Problems, ErrorsNameTheLineAndTheCause) {
  const std::map<std::string, std::string> cases = {
      {"m\n", "p.csv: there are no problems"},
      {"m,cals\n", "p.csv:1: unknown column 'cals'; did you mean 'calls'?"},
      {"m,M\n", "p.csv:1: two columns are named 'm'"},
      {"m,flip\n1,0\n0,1", "p.csv:3: the size m is 0"},
      {"m;n\n1.000;2", "p.csv:2: m is '1.000'; write a whole number, with no thousands separator"},
      {"m\n1.5", "p.csv:2: m is '1.5'; expected a whole number"},
      {"m\n512-32", "p.csv:2: m is '512-32'; expected a whole number, or a rising range"},
      {"m\n2024-01-02", "p.csv:2: m is '2024-01-02'"},
      {"m\n32-", "p.csv:2: m is '32-'"},
      {"m\n-5", "p.csv:2: the size m is -5"},
      {"flip\n0-2", "p.csv:2: flip is '0-2'"},
      {"m\n1-9223372036854775807", "p.csv:2: the size m is"},
      {"m,n,ld\n1-9999,1-9999,1-9999", "p.csv:2: its ranges make over 256 problems"},
      {"m,row_major\n1,2", "p.csv:2: row_major is '2'"},
      {"m,calls\n1,-1", "p.csv:2: calls is '-1'"},
      {"m,precision\n1,8", "p.csv:2: precision is '8'"},
      {"m" + std::string(kMaxProblemRows + 1, '\n') + "1", "p.csv: over the limit"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(read_as(text), StartsWith(message));
}

TEST(Problems, ARangeHasItsEndsAndSizesBetweenThatShareItsCalls) {
  EXPECT_EQ(read_as("m,calls\n32-512,6\n128,1"),
            "flip=0 m=512 n=8 x2;flip=0 m=128 n=8 x3;flip=0 m=32 n=8 x2;");
  Random random(1);
  for (int run = 0; run < 300; ++run) {
    const auto least = static_cast<std::int64_t>(1 + random.below(1U << random.below(16)));
    const auto most = least + static_cast<std::int64_t>(random.below(1U << random.below(30)));
    const char* dash = std::array{"-", " - ", "\xe2\x80\x93"}[random.below(3)];
    const std::string text = fmt::format("m,n,calls\n{}{}{},3-4,10\n", least, dash, most);
    std::set<std::int64_t> sizes;
    double calls = 0;
    const auto problems = parse_problems(text, "p.csv", matrix_family());
    for (const WeightedProblem& problem : problems) {
      sizes.insert(problem.sizes.at("m"));
      calls += problem.calls;
    }
    ASSERT_EQ(problems.size(), 2 * sizes.size()) << text;
    ASSERT_NEAR(calls, 10, 1e-9) << text;
    ASSERT_EQ(std::pair(*sizes.begin(), *sizes.rbegin()), std::pair(least, most)) << text;
    const auto is_gap = [](std::int64_t size, std::int64_t next) { return next > 4 * size; };
    ASSERT_EQ(std::ranges::adjacent_find(sizes, is_gap), sizes.end()) << text;
  }
}

TEST(Problems, MergingKeepsRangesAndTheListHasALayoutOnlyIfAllAgree) {
  const test::TempFolder folder;
  const auto layout_of = [&](const std::string& text) {
    replace_file(folder / "p.csv", text);
    return listed_layout(folder / "p.csv", matrix_family()).value_or(-1);
  };
  const std::string list = "m,Row major,calls\n2-9,1,1\n3,1,1\n";
  const auto with = [&](const std::string& row) {
    return merged_problems(list, "m,row_major,calls\n" + row, "p.csv", matrix_family());
  };
  EXPECT_EQ(with("3,1,5"), "m,Row major,calls\n2-9,1,1\n3,1,6\n");
  EXPECT_EQ(layout_of(with("3,1,5")), 1);
  EXPECT_EQ(layout_of(with("3,0,5")), -1);
  EXPECT_EQ(layout_of(with("9,0,5")), -1);
  EXPECT_EQ(layout_of("m\n1"), -1);
}

TEST(Problems, DamagedTextIsReadOrRefusedByName) {
  const std::string_view letters = ",;\t\"\n\r.-e19x ";
  Random random(1);
  for (int run = 0; run < 1000; ++run) {
    std::string text = "m;n;calls\n1;2;3,5\n20;2;\n";
    for (int edit = 0; edit < 2; ++edit)
      text[random.below(text.size())] = letters[random.below(letters.size())];
    ASSERT_THAT(read_as(text), testing::AnyOf(StartsWith("flip=0 m="), StartsWith("p.csv:")))
        << text;
  }
}

}  // namespace
}  // namespace hone
