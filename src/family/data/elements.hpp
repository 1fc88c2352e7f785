#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "family/data/data_spec.hpp"

// Numbers of OpenCL's types, as bytes on the host.
namespace hone {

// IEEE binary16, which C++20 lacks.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  explicit Half(float value);
  explicit operator float() const;
};

// Components that are stored as `Stored` and computed on as `Computed`.
template <typename Stored, typename Computed = Stored>
struct Components {
  using Number = Computed;

  static std::size_t count(std::span<const char> bytes) { return bytes.size() / sizeof(Stored); }

  static Number get(std::span<const char> bytes, std::size_t index) {
    Stored stored;
    std::memcpy(&stored, bytes.data() + index * sizeof stored, sizeof stored);
    return static_cast<Number>(stored);
  }

  template <typename Given>
  static void set(std::span<char> bytes, std::size_t index, Given value) {
    const Stored stored(static_cast<Number>(value));
    std::memcpy(bytes.data() + index * sizeof stored, &stored, sizeof stored);
  }
};

// Calls `action` with the Components of the type.
template <typename Action>
auto with_components(ElementType type, Action action) {
  const Component component = type.component;
  if (component == Component::kChar) return action(Components<std::int8_t>());
  if (component == Component::kUchar) return action(Components<std::uint8_t>());
  if (component == Component::kShort) return action(Components<std::int16_t>());
  if (component == Component::kUshort) return action(Components<std::uint16_t>());
  if (component == Component::kInt) return action(Components<std::int32_t>());
  if (component == Component::kUint) return action(Components<std::uint32_t>());
  if (component == Component::kLong) return action(Components<std::int64_t>());
  if (component == Component::kUlong) return action(Components<std::uint64_t>());
  if (component == Component::kHalf) return action(Components<Half, float>());
  if (component == Component::kFloat) return action(Components<float>());
  return action(Components<double>());
}

// False if the type is an integer that cannot hold the value.
bool set_component(std::span<char> bytes, ElementType type, std::size_t index,
                   Expression::Value value);

// Of a scalar that states no type: the precision's, but float in half precision.
ElementType scalar_type(Precision precision);
std::string scalar_bytes(std::complex<double> value, Precision precision);

}  // namespace hone
