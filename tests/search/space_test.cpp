#include "space/space.hpp"

#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::HasSubstr;

std::vector<Dimension> digit_dimensions(std::size_t count, std::size_t base = 10) {
  Dimension dimension{"D", std::vector<std::int64_t>(base)};
  std::iota(dimension.values.begin(), dimension.values.end(), 0);
  return {count, dimension};
}

Rule random_rule(std::size_t dimensions, Random& random) {
  const std::size_t a = random.below(dimensions);
  const std::size_t b = random.below(dimensions);
  const std::uint64_t salt = random.next();
  return {"random", {a, b}, [=](const Configuration& c) {
            return Random(salt + static_cast<std::uint64_t>(c[a] * 100 + c[b])).below(3) != 0;
          }};
}

std::vector<Configuration> by_brute_force(const Space& space, std::int64_t base) {
  std::vector<Configuration> members;
  Configuration values(space.dimensions().size());
  while (values[0] < base) {
    if (space.allows(values)) members.push_back(values);
    std::size_t place = values.size() - 1;
    while (++values[place] == base && place > 0) values[place--] = 0;
  }
  return members;
}

std::vector<Configuration> by_stepping(const Space& space) {
  std::vector<Configuration> members;
  for (auto member = space.next(std::nullopt); member; member = space.next(member))
    members.push_back(*member);
  return members;
}

TEST(Space, AgreesWithBruteForceOnRandomRules) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    // The first few are too large to be written out when they are made.
    const std::size_t base = seed < 3 ? 9 : 4;
    std::vector<Rule> rules;
    while (rules.size() < (seed < 3 ? 2 : seed % 12)) rules.push_back(random_rule(5, random));
    const Space space(digit_dimensions(5, base), rules);
    const std::vector<Configuration> members =
        by_brute_force(space, static_cast<std::int64_t>(base));
    ASSERT_EQ(by_stepping(space), members) << seed;
    ASSERT_EQ(space.list(100'000), members) << seed;
    ASSERT_EQ(space.why_empty().has_value(), members.empty()) << seed;
    const auto size = static_cast<double>(members.size());
    ASSERT_NEAR(space.estimated_size(), size, seed < 3 ? size / 10 : 0) << seed;
    if (members.empty()) continue;
    ASSERT_TRUE(space.allows(*space.sample(random))) << seed;
    ASSERT_FALSE(space.list(members.size() - 1)) << seed;
  }
}

TEST(Space, NamesTheRuleThatEmptiesAHugeSpace) {
  const Space space(digit_dimensions(14),
                    {{"harmless", {0}, [](const Configuration& c) { return c[0] > 0; }},
                     {"rising", {12, 13}, [](const Configuration& c) { return c[12] < c[13]; }},
                     {"falling", {12, 13}, [](const Configuration& c) { return c[12] > c[13]; }},
                     {"late", {1}, [](const Configuration& c) { return c[1] > 0; }}});
  Random random(1);
  EXPECT_EQ(space.why_empty(), "falling");
  EXPECT_FALSE(space.next(std::nullopt));
  EXPECT_FALSE(space.sample(random));
}

TEST(Space, GivesUpOnARuleThatCannotPrune) {
  std::vector<std::size_t> all(12);
  std::iota(all.begin(), all.end(), std::size_t{0});
  const Space space(digit_dimensions(12),
                    {{"never", all, [](const Configuration&) { return false; }}});
  EXPECT_EQ(space.why_empty(), "never");
}

TEST(Space, StepsOverLongStretchesWithoutMembers) {
  const Space space(digit_dimensions(14),
                    {{"ends", {0, 13}, [](const Configuration& c) { return c[0] + c[13] == 18; }}});
  Configuration first(14);
  first.front() = first.back() = 9;
  EXPECT_EQ(space.next(std::nullopt), first);
  EXPECT_DOUBLE_EQ(std::round(std::log10(space.estimated_size())), 12);
}

TEST(Space, SamplesAndReachesATinyBranch) {
  std::vector<Rule> rules(8);
  for (std::size_t index = 0; index < rules.size(); ++index) {
    rules[index] = {
        "branch", {index, 9}, [=](const Configuration& c) { return c[9] != 1 || c[index] == 3; }};
  }
  const Space space(digit_dimensions(10), rules);
  Random random(1);
  int in_branch = 0;
  for (int draw = 0; draw < 2000; ++draw) in_branch += space.sample(random)->back() == 1 ? 1 : 0;
  EXPECT_GT(in_branch, 20);
  EXPECT_EQ(space.repair({0, 1, 2, 3, 4, 5, 6, 7, 8, 1}, 9, random),
            Configuration({3, 3, 3, 3, 3, 3, 3, 3, 8, 1}));
}

TEST(Space, ARuleGuardsThoseAfterItAndErrorsPass) {
  const Rule guard{"not zero", {1}, [](const Configuration& c) { return c[1] != 0; }};
  const Rule divides{"divides", {0, 1}, [](const Configuration& c) {
                       if (c[1] == 0) throw Error("division by zero");
                       return c[0] % c[1] == 0;
                     }};
  EXPECT_EQ(Space(digit_dimensions(2, 3), {guard, divides}).estimated_size(), 5);
  EXPECT_THAT(test::error_of([&] { Space(digit_dimensions(2, 3), {divides}).list(9); }),
              HasSubstr("division by zero"));
}

TEST(Space, WithoutParametersHasOneMember) {
  EXPECT_EQ(by_stepping(Space(std::vector<Dimension>(), std::vector<Rule>())).size(), 1);
}

}  // namespace
}  // namespace hone
