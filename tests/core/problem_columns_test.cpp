#include <fmt/core.h>

#include "base/random.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

const Family& products() {
  return *find_builtin_family("gemm");
}

TEST(ProblemColumns, LabelsArePassedOverWithANoteAndLettersUnderstood) {
  Remarks remarks;
  const auto problems =
      parse_problems(",Layer name,idx,M,N,K,transA,Transpose B\n0,first,7,6,5,4,c,T\n", "p.csv",
                     products(), &remarks);
  ASSERT_EQ(problems.size(), 1U);
  EXPECT_EQ(to_text(problems[0].sizes), "batch=1 k=4 m=6 n=5 transpose_a=2 transpose_b=1");
  EXPECT_EQ(remarks.notes.size(), 3U);
  EXPECT_THAT(remarks.notes, testing::Contains(testing::HasSubstr("column 2, 'Layer name'")));
}

TEST(ProblemColumns, WhatWouldBeMisreadIsRefused) {
  const std::map<std::string, std::string> cases = {
      {"m,bach\n1,2", "did you mean 'batch'"},
      {"m,batch_size\n1,2", "did you mean 'batch'"},
      {"m,nn\n1,2", "did you mean 'n'"},
      {"m,tranpose_a\n1,1", "did you mean 'transpose_a'"},
      {"m,tranpose_b\n1,1", "did you mean 'transpose_b'"},
      {"rows,depth\n1,2", "unknown column 'rows'"},
      {"My model\nrows,depth\n1,2", "p.csv:2: a line above the numbers must name sizes"},
      {"1,2\nm,n\n3,4", "p.csv:1: a line above the numbers must name sizes"},
      {"layer,m\n\"two\nlines\",1\n\"open,2\n", "p.csv:4: a quotation mark is not closed"},
      {"layer,m\nin,1\nTotal,1", "p.csv:3: this is a row of totals"},
      {"m,k\n1,T", "k is 'T'"}};
  for (const auto& each : cases) {
    EXPECT_THAT(test::error_of([&] { parse_problems(each.first, "p.csv", products()); }),
                testing::HasSubstr(each.second));
  }
}

TEST(ProblemColumns, TitlesAndLabelsOfSeveralLinesAreReadAndKept) {
  const std::string list =
      "# Exported, by hand\nMy 12\" model;;\n\nlayer;m;calls\n\"first\nlayer\";8;2\nlast;16;1\n";
  const auto problems = parse_problems(list, "p.csv", products());
  ASSERT_EQ(problems.size(), 2U);
  EXPECT_EQ(problems[0].sizes.at("m"), 8);
  EXPECT_EQ(problems[1].sizes.at("m"), 16);
  EXPECT_EQ(merged_problems(list, "m\n32\n", "p.csv", products()), list + ";32;\n");
}

TEST(ProblemColumns, MergingListsAddsUpTheirCalls) {
  Random random(1);
  std::map<std::int64_t, double> expected = {{1, 1.5}};
  std::string list = "\"a \"\"label\"\"\"\tM\tcalls\nx\t1\t1,5\n";
  for (int round = 0; round < 40; ++round) {
    const auto m = static_cast<std::int64_t>(1 + random.below(8));
    const std::size_t calls = 1 + random.below(100);
    expected[m] += static_cast<double>(calls);
    list = merged_problems(list, fmt::format("calls,n,m\n{},1024,{}\n", calls, m), "p.csv",
                           products());
  }
  std::map<std::int64_t, double> found;
  for (const WeightedProblem& problem : parse_problems(list, "p.csv", products()))
    found[problem.sizes.at("m")] = problem.calls;
  EXPECT_EQ(found, expected);
  EXPECT_THAT(list, testing::StartsWith("\"a \"\"label\"\"\"\tM\tcalls\tn\nx\t1\t"));
  EXPECT_EQ(std::ranges::count(list, '\n'), 1 + std::ssize(expected));
}

}  // namespace
}  // namespace hone
