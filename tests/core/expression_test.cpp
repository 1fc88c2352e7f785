#include "family/expression.hpp"

#include <fmt/core.h>

#include <array>

#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::HasSubstr;

std::int64_t value_of(const std::string& text) {
  const Scope scope{{"A", "zero"}, {{"twice", "A + A"}, {"loop", "1 + loop"}}};
  return Expression(text, scope, "here").evaluate(std::vector<std::int64_t>{6, 0});
}

std::string error_in(const std::string& text) {
  return test::error_of([&] { value_of(text); });
}

TEST(Expression, FollowsThePrecedenceOfC) {
  EXPECT_EQ(value_of("1 + 2 * 3 - 4 / 2 - 1"), 4);
  EXPECT_EQ(value_of("A % 4 == 2 && !zero || 0"), 1);
  EXPECT_EQ(value_of("zero ? 1 : A >= 6 ? -2 : 3"), -2);
  EXPECT_EQ(value_of("3 * twice"), 36);
  EXPECT_EQ(value_of("round_up(A, 4) + ceil_div(-7, 2) + min(A, 1) + max(A, 1)"), 12);
}

TEST(Expression, TakesRealNumbersAndTexts) {
  EXPECT_EQ(value_of("A / 4 + A / 4.0 * 2 + floor(-0.5) + pow(2, A) + 1e2"), 167);
  EXPECT_EQ(value_of("'a' != 'b' && 0.5 < 1 && true"), 1);
  EXPECT_THAT(error_in("A / 4.0"), HasSubstr("1.5, which is not a whole number"));
  EXPECT_THAT(error_in("'a' + 1"), HasSubstr("a text can only be compared"));
}

TEST(Expression, AGuardKeepsADivisionFromRunning) {
  EXPECT_EQ(value_of("zero != 0 && A / zero"), 0);
  EXPECT_EQ(error_in("A / zero"), "here: in \"A / zero\": division by zero");
}

TEST(Expression, RefusesWhatCannotBeComputed) {
  EXPECT_THAT(error_in("4000000000 * 4000000000"), HasSubstr("overflows"));
  EXPECT_THAT(error_in("(-9223372036854775807 - 1) / -1"), HasSubstr("overflows"));
  EXPECT_THAT(error_in("99999999999999999999"), HasSubstr("63 bits"));
  EXPECT_THAT(error_in("loop"), HasSubstr("defined by itself"));
  EXPECT_THAT(error_in(std::string(1000, '(')), HasSubstr("nested deeper"));
  EXPECT_THAT(error_in(std::string(1000, '-') + "1"), HasSubstr("nested deeper"));
  EXPECT_THAT(error_in("twcie"), HasSubstr("did you mean 'twice'"));
  EXPECT_THAT(error_in("A = 1"), HasSubstr("expected an operator before '= 1'"));
}

// A random expression and its value.
std::pair<std::string, std::int64_t> random_expression(Random& random, int depth) {
  if (depth == 0) {
    const auto number = static_cast<std::int64_t>(random.below(9));
    return {std::to_string(number), number};
  }
  const auto [left, a] = random_expression(random, depth - 1);
  const auto [right, b] = random_expression(random, depth - 1);
  const std::vector<std::pair<const char*, std::int64_t>> choices = {
      {"+", a + b},   {"-", a - b},   {"*", a * b},   {"<", a < b},
      {">=", a >= b}, {"!=", a != b}, {"&&", a && b}, {b != 0 ? "%" : "+", b != 0 ? a % b : a}};
  const auto& [symbol, value] = choices[random.below(choices.size())];
  return {fmt::format("({} {} {})", left, symbol, right), value};
}

TEST(Expression, AgreesWithTheCompilerOnRandomInput) {
  Random random(2);
  for (int round = 0; round < 500; ++round) {
    const auto [text, value] = random_expression(random, 4);
    EXPECT_EQ(value_of(text), value) << text;
  }
}

// There are more of them than a formula has slots for, and a guard may skip the first use of one.
TEST(Expression, DefinitionsThatAreUsedOftenKeepTheirValues) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    Scope scope{{"A"}, {{"d0", "A"}}};
    std::vector<std::array<std::int64_t, 2>> values = {{5, 8}};  // for two values of A
    std::string sum = "0";
    for (std::size_t i = 1; i < 24; ++i) {
      const std::size_t bound = std::min<std::size_t>(i, 4);
      const std::size_t x = random.below(bound);
      const std::size_t y = random.below(bound);
      scope.definitions[fmt::format("d{}", i)] = fmt::format("A % 2 ? d{} * {} : d{} + 1", x, i, y);
      values.push_back({values[x][0] * static_cast<std::int64_t>(i), values[y][1] + 1});
      sum += fmt::format(" + (A % 2 ? d{0} : 0) + d{0}", i);
    }
    std::array<std::int64_t, 2> total{};
    for (std::size_t i = 1; i < values.size(); ++i)
      total = {total[0] + 2 * values[i][0], total[1] + values[i][1]};
    const Expression expression(sum, scope, "here");
    EXPECT_EQ(expression.evaluate(std::vector<std::int64_t>{5}), total[0]);
    EXPECT_EQ(expression.evaluate(std::vector<std::int64_t>{8}), total[1]);
  }
}

}  // namespace
}  // namespace hone
