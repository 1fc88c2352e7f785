#include "family/elements.hpp"

#include <cmath>

#include "tests/support/support.hpp"

namespace hone {
namespace {

template <typename Number>
std::span<char> bytes_of(std::vector<Number>& numbers) {
  return {reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

// Dot products of random vectors, summed forwards or backwards, leaving out the first `skipped`
// terms.
std::vector<float> dot_products(std::size_t length, bool backwards, std::size_t skipped = 0) {
  std::vector<float> sums(200);
  std::vector<float> factors(2 * length);
  for (std::size_t seed = 0; seed < sums.size(); ++seed) {
    fill_random(bytes_of(factors), Precision::kSingle, seed);
    for (std::size_t step = skipped; step < length; ++step) {
      const std::size_t i = backwards ? length - 1 - step : step;
      sums[seed] += factors[2 * i] * factors[2 * i + 1];
    }
  }
  return sums;
}

std::optional<std::string> difference(std::vector<float> actual, std::vector<float> expected,
                                      std::int64_t length) {
  const auto tolerance =
      tolerance_for(bytes_of(expected), Precision::kSingle, Precision::kSingle, length, length);
  return compare_numbers(bytes_of(actual), bytes_of(expected), Precision::kSingle,
                         tolerance.value());
}

TEST(Elements, ToleranceFollowsTheReductionLength) {
  const std::vector<float> expected = dot_products(16384, false);
  EXPECT_EQ(difference(dot_products(16384, true), expected, 16384), std::nullopt);
  EXPECT_NE(difference(dot_products(16384, true), expected, 1), std::nullopt);
  EXPECT_NE(difference(dot_products(16384, false, 1), expected, 16384), std::nullopt);
}

TEST(Elements, ToleranceFollowsThePrecision) {
  std::vector<double> exact(100);
  fill_random(bytes_of(exact), Precision::kDouble, 1);
  std::vector<double> through_float = exact;
  for (double& value : through_float) value = static_cast<float>(value);
  const auto tolerance =
      tolerance_for(bytes_of(exact), Precision::kDouble, Precision::kDouble, 1, 1);
  EXPECT_TRUE(
      compare_numbers(bytes_of(through_float), bytes_of(exact), Precision::kDouble, *tolerance));
}

TEST(Elements, NotANumberIsWrongAndNoReference) {
  std::vector<float> odd = {1, NAN, 3};
  EXPECT_EQ(difference(odd, {1, 2, 3}, 1), "1 of 3 values are wrong; element 1 is nan, not 2");
  EXPECT_FALSE(tolerance_for(bytes_of(odd), Precision::kSingle, Precision::kSingle, 1, 1));
}

TEST(Elements, ReadsHalvesAsIeeeDefinesThem) {
  std::vector<std::uint16_t> expected = {0x3c00, 0xc100};
  std::vector<std::uint16_t> actual = {0x3c01, 0x7bff};
  const auto tolerance =
      tolerance_for(bytes_of(expected), Precision::kHalf, Precision::kSingle, 1, 1);
  EXPECT_EQ(compare_numbers(bytes_of(actual), bytes_of(expected), Precision::kHalf, *tolerance),
            "1 of 2 values are wrong; element 1 is 65504, not -2.5");
}

}  // namespace
}  // namespace hone
