#include "family/data/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "family/data/elements.hpp"

namespace hone {
namespace {

double roundoff(Component component) {
  if (component == Component::kHalf) return 0x1p-11;
  return component == Component::kFloat ? 0x1p-24 : 0x1p-53;
}

// A kernel may leave anything in the fourth place of a vector of three.
bool is_padding(ElementType type, std::size_t index) {
  return type.width == 3 && index % 4 == 3;
}

template <typename Number>
auto difference_test(const Tolerance& tolerance) {
  using Real = std::conditional_t<std::is_integral_v<Number>, double, Number>;
  const auto relative = static_cast<Real>(tolerance.relative);
  const auto least =
      static_cast<Real>(std::max(tolerance.absolute, tolerance.relative * tolerance.scale));
  return [=](Number got, Number wanted) {
    const Real allowed = std::max(least, relative * std::abs(static_cast<Real>(wanted)));
    if constexpr (std::is_integral_v<Number>) {
      return static_cast<Real>(static_cast<std::uint64_t>(std::max(got, wanted)) -
                               static_cast<std::uint64_t>(std::min(got, wanted))) > allowed;
    } else {
      // Negated, so that NaN is wrong. The bound keeps an infinity from allowing anything.
      const bool is_near =
          std::abs(got - wanted) <= std::min(allowed, std::numeric_limits<Real>::max());
      const bool is_equal = got == wanted;  // apart, or g++ does not vectorise the loop
      return !is_near && !is_equal;
    }
  };
}

}  // namespace

Survey survey(std::span<const char> expected, ElementType type) {
  Survey found;
  double squares = 0;
  with_components(type, [&](auto format) {
    for (std::size_t i = 0; i < format.count(expected); ++i) {
      if (is_padding(type, i)) continue;
      ++found.count;
      const auto value = static_cast<double>(format.get(expected, i));
      if (std::isfinite(value)) {
        squares += value * value;
        found.largest = std::max(found.largest, std::abs(value));
        if (type.component == Component::kHalf && value * 8 != std::floor(value * 8)) {
          found.is_in_eighths = false;
        }
      } else if (std::isinf(value)) {
        ++found.infinite;
      } else if (found.not_a_number++ == 0) {
        found.first_not_a_number = i / type.stored_width();
      }
    }
  });
  const std::size_t finite = found.count - found.infinite - found.not_a_number;
  if (finite > 0) {
    found.typical = std::min(found.largest, std::sqrt(squares / static_cast<double>(finite)));
  }
  return found;
}

Tolerance tolerance_for(const Survey& expected, ElementType type, const Summation& summation) {
  if (type.is_integer()) return {};
  const double storing = 4 * roundoff(type.component);
  // Whole inputs gave small, round answers, so no sum was rounded on the way.
  if (summation.has_exact_inputs && type.component == Component::kHalf && expected.is_in_eighths &&
      expected.largest <= 2048) {
    return {storing, expected.typical};
  }
  const auto root = [](std::int64_t terms) {
    return std::sqrt(static_cast<double>(std::max<std::int64_t>(terms, 1)));
  };
  double scale = expected.typical;
  // A few outputs may all be small by chance, so take what a sum of random products usually is.
  if (expected.count < 64) scale = std::max(scale, root(summation.terms) / 3);
  // Rounding errors add up like a random walk; 16 is about twice the worst of millions of sums.
  const double summing = 16 * roundoff(summation.arithmetic) * root(summation.longest);
  // An answer that is further off than this is of no use, whatever the cause.
  constexpr double kLoosest = 0.25;
  return {std::min(storing + summing, kLoosest), scale};
}

bool passes_when_scaled(const Survey& expected, const Tolerance& tolerance, double factor) {
  if (factor == 0 && expected.infinite > 0) return false;
  // The largest value is the first to give it away.
  return !difference_test<double>(tolerance)(factor * expected.largest, expected.largest);
}

std::optional<std::string> compare_elements(std::span<const char> actual,
                                            std::span<const char> expected, ElementType type,
                                            const Tolerance& tolerance, std::size_t first) {
  return with_components(type, [&]<typename Format>(Format) -> std::optional<std::string> {
    const auto differs = difference_test<typename Format::Number>(tolerance);
    const auto differs_at = [&](std::size_t i) {
      return differs(Format::get(actual, i), Format::get(expected, i));
    };
    // Counting without a branch lets the compiler vectorise the usual case, where all is well.
    const std::size_t count = Format::count(expected);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i) wrong += differs_at(i) ? 1 : 0;
    const auto is_excused = [&](std::size_t i) {
      return is_padding(type, i) || (std::isnan(static_cast<double>(Format::get(actual, i))) &&
                                     std::isnan(static_cast<double>(Format::get(expected, i))));
    };
    for (std::size_t i = 0; wrong > 0 && i < count; ++i)
      wrong -= is_excused(i) && differs_at(i) ? 1 : 0;
    if (wrong == 0) return std::nullopt;
    std::size_t at = 0;
    while (!differs_at(at) || is_excused(at)) ++at;
    return fmt::format("{} of {} values are wrong; element {} is {}, not {}", wrong, count,
                       first + at / type.stored_width(), Format::get(actual, at),
                       Format::get(expected, at));
  });
}

}  // namespace hone
