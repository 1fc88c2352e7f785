#include "family/elements.hpp"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl_half.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/random.hpp"

namespace hone {
namespace {

// IEEE binary16, which C++20 lacks.
struct Half {
  cl_half bits = 0;

  Half() = default;
  explicit Half(float value) : bits(cl_half_from_float(value, CL_HALF_RTE)) {}
  explicit operator float() const { return cl_half_to_float(bits); }
};

// Components stored as `Stored` and computed on as `Real`.
template <typename Stored, typename Computed>
struct Format {
  using Real = Computed;

  static std::size_t count(std::span<const char> bytes) { return bytes.size() / sizeof(Stored); }

  static Real get(std::span<const char> bytes, std::size_t index) {
    Stored stored;
    std::memcpy(&stored, bytes.data() + index * sizeof stored, sizeof stored);
    return static_cast<Real>(stored);
  }

  static void set(std::span<char> bytes, std::size_t index, double value) {
    const Stored stored(static_cast<Real>(value));
    std::memcpy(bytes.data() + index * sizeof stored, &stored, sizeof stored);
  }
};

template <typename Action>
auto with_format(Precision precision, Action action) {
  if (precision == Precision::kHalf) return action(Format<Half, float>());
  if (component_bytes(precision) == 4) return action(Format<float, float>());
  return action(Format<double, double>());
}

double roundoff(Precision precision) {
  if (precision == Precision::kHalf) return 0x1p-11;
  return component_bytes(precision) == 4 ? 0x1p-24 : 0x1p-53;
}

template <typename Components, typename IsWrong>
std::optional<std::string> find_wrong(std::span<const char> actual, std::span<const char> expected,
                                      std::size_t parts, IsWrong is_wrong) {
  const auto wrong_at = [&](std::size_t i) {
    return is_wrong(Components::get(actual, i), Components::get(expected, i));
  };
  // Counting without a branch lets the compiler vectorise the usual case, where all is well.
  const std::size_t count = Components::count(expected);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) wrong += wrong_at(i) ? 1 : 0;
  if (wrong == 0) return std::nullopt;
  std::size_t first = 0;
  while (!wrong_at(first)) ++first;
  return fmt::format("{} of {} values are wrong; element {} is {}, not {}", wrong, count,
                     first / parts, Components::get(actual, first),
                     Components::get(expected, first));
}

}  // namespace

void fill_random(std::span<char> bytes, Precision precision, std::uint64_t seed) {
  with_format(precision, [&](auto format) {
    Random random(seed);
    const std::size_t count = format.count(bytes);
    for (std::size_t i = 0; i < count; ++i) format.set(bytes, i, 2 * random.uniform() - 1);
  });
}

void fill_integers(std::span<char> bytes, std::int64_t below, std::uint64_t seed) {
  using Integers = Format<std::int32_t, std::int32_t>;
  Random random(seed);
  const auto limit = static_cast<std::size_t>(std::clamp<std::int64_t>(below, 1, INT32_MAX));
  for (std::size_t i = 0; i < Integers::count(bytes); ++i) {
    Integers::set(bytes, i, static_cast<double>(random.below(limit)));
  }
}

void make_diagonally_dominant(std::span<char> bytes, Precision precision) {
  const std::size_t parts = is_complex(precision) ? 2 : 1;
  with_format(precision, [&](auto format) {
    const std::size_t elements = format.count(bytes) / parts;
    const double side = std::round(std::sqrt(static_cast<double>(elements)));
    const std::size_t diagonal_step = (static_cast<std::size_t>(side) + 1) * parts;
    for (std::size_t i = 0; i < elements * parts; ++i) {
      const double value = format.get(bytes, i);
      format.set(bytes, i, i % diagonal_step == 0 ? 1.25 + value / 8 : value / side);
    }
  });
}

std::string scalar_bytes(std::complex<double> value, Precision precision) {
  if (precision == Precision::kHalf) precision = Precision::kSingle;
  std::string bytes(element_bytes(precision), '\0');
  with_format(precision, [&](auto format) {
    format.set(bytes, 0, value.real());
    if (is_complex(precision)) format.set(bytes, 1, value.imag());
  });
  return bytes;
}

std::optional<Tolerance> tolerance_for(std::span<const char> expected, Precision precision,
                                       Precision arithmetic, std::int64_t reduction_length,
                                       std::int64_t longest_sum) {
  const auto root = [](std::int64_t terms) {
    return std::sqrt(static_cast<double>(std::max<std::int64_t>(terms, 1)));
  };
  const std::size_t count = expected.size() / component_bytes(precision);
  double squares = 0;
  with_format(precision, [&](auto format) {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = format.get(expected, i);
      squares += value * value;
    }
  });
  if (!std::isfinite(squares)) return std::nullopt;
  double scale = std::sqrt(squares / static_cast<double>(count));
  // A few outputs may all be small by chance, so take what a sum of random products usually is.
  if (count < 64) scale = std::max(scale, root(reduction_length) / 3);
  // Rounding errors add up like a random walk; 16 is about twice the worst of millions of sums.
  return Tolerance{4 * roundoff(precision) + 16 * roundoff(arithmetic) * root(longest_sum), scale};
}

std::optional<std::string> compare_numbers(std::span<const char> actual,
                                           std::span<const char> expected, Precision precision,
                                           const Tolerance& tolerance) {
  return with_format(precision, [&]<typename Components>(Components) {
    using Real = typename Components::Real;
    const auto relative = static_cast<Real>(tolerance.relative);
    const auto scale = static_cast<Real>(tolerance.scale);
    return find_wrong<Components>(
        actual, expected, is_complex(precision) ? 2 : 1, [=](Real got, Real wanted) {
          // Negated, so that NaN is wrong.
          return !(std::abs(got - wanted) <= relative * std::max(std::abs(wanted), scale));
        });
  });
}

std::optional<std::string> compare_integers(std::span<const char> actual,
                                            std::span<const char> expected) {
  return find_wrong<Format<std::int32_t, std::int32_t>>(actual, expected, 1, std::not_equal_to());
}

}  // namespace hone
