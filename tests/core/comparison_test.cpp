#include "family/data/comparison.hpp"

#include <cmath>

#include "family/data/contents.hpp"
#include "family/data/elements.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

constexpr ElementType kFloats{Component::kFloat};
constexpr ElementType kHalves{Component::kHalf};

template <typename Number>
std::span<char> span_of(std::vector<Number>& numbers) {
  return {reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

template <typename Number>
std::optional<std::string> difference(std::vector<Number> actual, std::vector<Number> expected,
                                      ElementType type, const Summation& summation = {}) {
  return compare_elements(span_of(actual), span_of(expected), type,
                          tolerance_for(survey(span_of(expected), type), type, summation));
}

// Dot products of random vectors, summed forwards or backwards, leaving out the first `skipped`
// terms.
std::vector<float> dot_products(std::size_t length, bool backwards, std::size_t skipped = 0) {
  std::vector<float> sums(200);
  std::vector<float> factors(2 * length);
  for (std::size_t seed = 0; seed < sums.size(); ++seed) {
    fill_random(span_of(factors), kFloats, seed);
    for (std::size_t step = skipped; step < length; ++step) {
      const std::size_t i = backwards ? length - 1 - step : step;
      sums[seed] += factors[2 * i] * factors[2 * i + 1];
    }
  }
  return sums;
}

TEST(Comparison, ToleranceFollowsTheReductionLength) {
  const Summation sums{Component::kFloat, 16384, 16384};
  const std::vector<float> expected = dot_products(16384, false);
  const std::vector<float> backwards = dot_products(16384, true);
  EXPECT_EQ(difference(backwards, expected, kFloats, sums), std::nullopt);
  EXPECT_NE(difference(backwards, expected, kFloats), std::nullopt);
  EXPECT_NE(difference(dot_products(16384, false, 1), expected, kFloats, sums), std::nullopt);
}

TEST(Comparison, ToleranceFollowsTheType) {
  std::vector<double> exact(100);
  fill_random(span_of(exact), {Component::kDouble}, 1);
  std::vector<double> through_float = exact;
  for (double& value : through_float) value = static_cast<float>(value);
  EXPECT_TRUE(difference(through_float, exact, {Component::kDouble}, {Component::kDouble}));
  EXPECT_TRUE(difference<std::int64_t>({INT64_MAX - 1}, {INT64_MAX}, {Component::kLong}));
}

TEST(Comparison, AnInfinityOrNanMustBeTheExpectedOne) {
  EXPECT_FALSE(difference<float>({1.000001F, NAN}, {1, NAN}, kFloats));
  EXPECT_TRUE(difference<float>({1, 2}, {1, NAN}, kFloats));
  EXPECT_EQ(difference<float>({1, NAN, 3}, {1, 2, 3}, kFloats),
            "1 of 3 values are wrong; element 1 is nan, not 2");
  EXPECT_EQ(difference<float>({1, -INFINITY}, {1, -INFINITY}, kFloats), std::nullopt);
  for (const float wrong : {INFINITY, -1e38F, 0.0F, NAN}) {
    EXPECT_TRUE(difference<float>({1, wrong}, {1, -INFINITY}, kFloats)) << wrong;
  }
  EXPECT_TRUE(difference<float>({1.1F, -INFINITY}, {1, -INFINITY}, kFloats));
}

TEST(Comparison, IgnoresThePaddingOfVectorsOfThree) {
  EXPECT_FALSE(difference<float>({1, 2, 3, NAN}, {1, 2, 3, 0}, {Component::kFloat, 3}));
  EXPECT_TRUE(difference<float>({1, 2, 3, NAN}, {1, 2, 3, 0}, {Component::kFloat, 4}));
}

TEST(Comparison, ReadsHalvesAsIeeeDefinesThem) {
  EXPECT_EQ(difference<std::uint16_t>({0x3c01, 0x7bff}, {0x3c00, 0xc100}, kHalves),
            "1 of 2 values are wrong; element 1 is 65504, not -2.5");
}

TEST(Comparison, ExactInputsSumWithoutRoundingAndShowOneLostTerm) {
  for (const std::size_t length : {100U, 16384U, 1'000'000U}) {
    std::vector<Half> x(length);
    std::vector<Half> y(length);
    fill_exact(span_of(x), kHalves, std::ssize(x), 1);
    fill_exact(span_of(y), kHalves, std::ssize(y), 2);
    double exact = 0;
    Half rounded(0);
    Half without_last(0);
    for (std::size_t i = 0; i < length; ++i) {
      const float term = static_cast<float>(x[i]) * static_cast<float>(y[i]);
      exact += term;
      without_last = rounded;
      rounded = Half(static_cast<float>(rounded) + term);
    }
    EXPECT_EQ(static_cast<float>(rounded), exact) << length;
    const Summation sums{Component::kHalf, std::ssize(x), std::ssize(x), true};
    EXPECT_TRUE(difference<Half>({without_last}, {rounded}, kHalves, sums)) << length;
  }
}

TEST(Comparison, GuardsOfIntegersHoldNoLikelyValue) {
  std::vector<std::int8_t> bytes(4096);
  fill_guard(span_of(bytes), {Component::kInt}, 1);
  EXPECT_THAT(bytes, testing::Each(testing::AllOf(testing::Gt(-128), testing::Lt(-32))));
}

}  // namespace
}  // namespace hone
