#include "family/data/elements.hpp"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl_half.h>

#include <cmath>
#include <iterator>
#include <type_traits>
#include <utility>

namespace hone {
namespace {

// Both in the order of Component.
constexpr std::string_view kComponentNames[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                                "long", "ulong", "half",  "float",  "double"};
constexpr std::size_t kComponentBytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};

}  // namespace

Half::Half(float value) : bits(cl_half_from_float(value, CL_HALF_RTE)) {}

Half::operator float() const {
  return cl_half_to_float(bits);
}

std::optional<ElementType> ElementType::find(std::string_view name) {
  if (name.starts_with("unsigned ")) return find('u' + std::string(name.substr(9)));
  for (std::size_t i = 0; i < std::size(kComponentNames); ++i) {
    if (!name.starts_with(kComponentNames[i])) continue;
    for (const std::size_t width : {1U, 2U, 3U, 4U, 8U, 16U}) {
      const ElementType type{static_cast<Component>(i), width};
      if (type.name() == name) return type;
    }
  }
  return std::nullopt;
}

ElementType ElementType::of(Precision precision) {
  if (precision == Precision::kHalf) return {Component::kHalf};
  return {hone::component_bytes(precision) == 4 ? Component::kFloat : Component::kDouble,
          is_complex(precision) ? 2U : 1U};
}

std::string ElementType::name() const {
  return std::string(kComponentNames[static_cast<std::size_t>(component)]) +
         (width == 1 ? "" : std::to_string(width));
}

std::size_t ElementType::component_bytes() const {
  return kComponentBytes[static_cast<std::size_t>(component)];
}

bool set_component(std::span<char> bytes, ElementType type, std::size_t index,
                   Expression::Value value) {
  return with_components(type, [&]<typename Format>(Format) {
    const double real = value.real();
    if constexpr (std::is_integral_v<typename Format::Number>) {
      const bool is_whole = value.kind == Expression::Value::Kind::kWhole;
      if (!is_whole && (std::abs(real) >= 0x1p63 || real != std::floor(real))) return false;
      const std::int64_t whole = is_whole ? value.bits : static_cast<std::int64_t>(real);
      Format::set(bytes, index, whole);
      return std::in_range<typename Format::Number>(whole);
    } else {
      Format::set(bytes, index, real);
      return true;
    }
  });
}

ElementType scalar_type(Precision precision) {
  return ElementType::of(precision == Precision::kHalf ? Precision::kSingle : precision);
}

std::string scalar_bytes(std::complex<double> value, Precision precision) {
  const ElementType type = scalar_type(precision);
  std::string bytes(type.bytes(), '\0');
  set_component(bytes, type, 0, Expression::Value::of_real(value.real()));
  if (type.width == 2) set_component(bytes, type, 1, Expression::Value::of_real(value.imag()));
  return bytes;
}

}  // namespace hone
