#include "family/data/contents.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "family/data/data_file.hpp"
#include "family/data/elements.hpp"

namespace hone {
namespace {

template <typename Make>
void generate(std::span<char> bytes, ElementType type, Make make) {
  with_components(type, [&](auto format) {
    const std::size_t count = format.count(bytes);
    for (std::size_t i = 0; i < count; ++i) format.set(bytes, i, make(i));
  });
}

void fill_between(std::span<char> bytes, ElementType type, const Fill& fill,
                  Expression::Variables variables, std::uint64_t seed) {
  Random random(seed);
  if (!type.is_integer()) {
    const double from = fill.from.evaluate_number(variables).real();
    const double length = fill.to.evaluate_number(variables).real() - from;
    return generate(bytes, type, [&](std::size_t) { return from + length * random.uniform(); });
  }
  const std::int64_t from = fill.from.evaluate(variables);
  const std::int64_t last = std::max(from, fill.to.evaluate(variables) - 1);
  std::string probe(type.bytes(), '\0');
  if (!set_component(probe, type, 0, {from}) || !set_component(probe, type, 0, {last})) {
    fill.to.fail(fmt::format("the type {} cannot hold {} to {}", type.name(), from, last));
  }
  const auto first = static_cast<std::uint64_t>(from);
  const std::uint64_t count = static_cast<std::uint64_t>(last) - first + 1;
  generate(bytes, type, [&](std::size_t) { return first + random.next() % count; });
}

void fill_each(std::span<char> bytes, ElementType type, const Expression& each,
               Expression::Variables given) {
  std::vector<std::int64_t> variables(given.begin(), given.end());
  std::int64_t& index = variables.emplace_back();
  const bool uses_index = std::ranges::count(each.variables_used(), given.size()) > 0;
  Expression::Value value;
  for (std::size_t i = 0; i < bytes.size() / type.component_bytes(); ++i, ++index) {
    if (i == 0 || uses_index) value = each.evaluate_number(variables);
    if (!set_component(bytes, type, i, value)) {
      each.fail(fmt::format("for i={} it is {}, which the type {} cannot hold", i, value.text(),
                            type.name()));
    }
  }
}

// Turns a random square matrix into one whose triangles are well conditioned.
void make_diagonally_dominant(std::span<char> bytes, ElementType type) {
  const std::size_t elements = bytes.size() / type.bytes();
  const double side = std::round(std::sqrt(static_cast<double>(elements)));
  const std::size_t diagonal_step = (static_cast<std::size_t>(side) + 1) * type.stored_width();
  with_components(type, [&](auto format) {
    for (std::size_t i = 0; i < format.count(bytes); ++i) {
      const auto value = static_cast<double>(format.get(bytes, i));
      format.set(bytes, i, i % diagonal_step == 0 ? 1.25 + value / 8 : value / side);
    }
  });
}

}  // namespace

void fill_random(std::span<char> bytes, ElementType type, std::uint64_t seed) {
  Random random(seed);
  if (!type.is_integer()) {
    return generate(bytes, type, [&](std::size_t) { return 2 * random.uniform() - 1; });
  }
  const std::int64_t least = type.name().starts_with('u') ? 0 : -128;
  generate(bytes, type,
           [&](std::size_t) { return least + static_cast<std::int64_t>(random.below(256)); });
}

void fill_exact(std::span<char> bytes, ElementType type, std::int64_t terms, std::uint64_t seed) {
  // Such a sum is typically 128 at most, and a half holds every whole number up to 2048.
  constexpr double kMostVariance = 128 * 128;
  constexpr double kVarianceWithTwos = 6.25;
  constexpr std::size_t kDenseEnds = 256;
  const double variance_each = kMostVariance / static_cast<double>(terms);
  const double density = std::sqrt(variance_each);
  const std::size_t largest = variance_each >= kVarianceWithTwos ? 2 : 1;
  const std::size_t count = bytes.size() / type.component_bytes();
  Random random(seed);
  generate(bytes, type, [&](std::size_t i) {
    if (std::min(i, count - i) > kDenseEnds && random.uniform() >= density) return 0.0;
    const auto magnitude = static_cast<double>(1 + random.below(largest));
    return random.below(2) == 0 ? magnitude : -magnitude;
  });
}

void fill_guard(std::span<char> bytes, ElementType type, std::uint64_t seed) {
  if (!type.is_integer()) return fill_random(bytes, type, seed);
  // No byte is near 0 or 255, so no value is a small number, a mask or an extreme.
  Random random(seed);
  for (char& byte : bytes) byte = static_cast<char>(0x81 + random.below(0x5e));
}

void fill_buffer(std::span<char> bytes, const Family& family, const BufferSpec& buffer,
                 const Fill& fill, Precision precision, Expression::Variables variables,
                 std::uint64_t seed) {
  const ElementType type = buffer.type_in(precision);
  switch (fill.kind) {
    case Fill::Kind::kRandom:
      return fill_random(bytes, type, seed);
    case Fill::Kind::kZero:
      return std::fill(bytes.begin(), bytes.end(), 0);
    case Fill::Kind::kDiagonallyDominant:
      fill_random(bytes, type, seed);
      return make_diagonally_dominant(bytes, type);
    case Fill::Kind::kRandomBetween:
      return fill_between(bytes, type, fill, variables, seed);
    case Fill::Kind::kEach:
      return fill_each(bytes, type, fill.each, variables);
    case Fill::Kind::kFile:
      break;
  }
  const std::filesystem::path file = family.file.parent_path() / fill.file;
  const std::string read = read_data_file(file, type);
  if (read.size() != bytes.size()) {
    throw Error(
        "{} has the wrong length: it holds {} elements of {} ({} bytes), and the buffer {} "
        "needs {} ({} bytes)",
        file.string(), static_cast<double>(read.size()) / static_cast<double>(type.bytes()),
        type.name(), read.size(), buffer.name, bytes.size() / type.bytes(), bytes.size());
  }
  std::ranges::copy(read, bytes.begin());
}

}  // namespace hone
