#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "family/expression.hpp"
#include "family/precision.hpp"

// What a description says of a kernel's data. docs/families.md explains each field.
namespace hone {

enum class Component {
  kChar,
  kUchar,
  kShort,
  kUshort,
  kInt,
  kUint,
  kLong,
  kUlong,
  kHalf,
  kFloat,
  kDouble,
};

// An OpenCL scalar or vector type.
struct ElementType {
  Component component = Component::kFloat;
  std::size_t width = 1;

  // From a name such as "uchar4" or "unsigned int".
  static std::optional<ElementType> find(std::string_view name);
  // A complex number is a vector of two.
  static ElementType of(Precision precision);

  std::string name() const;
  bool is_integer() const { return component < Component::kHalf; }
  std::size_t component_bytes() const;
  // A vector of three takes the room of four.
  std::size_t stored_width() const { return width == 3 ? 4 : width; }
  std::size_t bytes() const { return component_bytes() * stored_width(); }
  bool operator==(const ElementType&) const = default;
};

struct Fill {
  enum class Kind { kRandom, kZero, kDiagonallyDominant, kRandomBetween, kEach, kFile };

  Kind kind = Kind::kRandom;
  Expression from;   // kRandomBetween
  Expression to;     // kRandomBetween; excluded
  Expression each;   // kEach; of the family's variables and then `i`, which counts components
  std::string file;  // kFile; relative to the description
};

// A component may differ from the expected one by the largest of `absolute`, `relative` times that,
// and `relative` times `scale`.
struct Tolerance {
  double relative = 0;
  double scale = 0;
  double absolute = 0;
};

struct BufferSpec {
  enum class Role { kInput, kOutput, kScratch };

  std::string name;
  Expression elements;  // or pixels
  Role role = Role::kInput;
  std::optional<ElementType> type;  // none for the precision's
  Fill fill;

  std::vector<Expression> image;  // its two or three sides; empty for a plain buffer
  bool is_normalized = false;     // an image's integers are read as 0 to 1, or -1 to 1

  // Its layout, if it states one: the first side is contiguous, and each other has a stride.
  Expression offset;
  std::vector<Expression> sides;
  std::vector<Expression> strides;

  // For outputs.
  std::optional<Fill> expected;  // in place of the reference's
  std::optional<Tolerance> tolerance;
  Expression compared_from;
  Expression compared_to;  // in elements; excluded

  ElementType type_in(Precision precision) const {
    return type.value_or(ElementType::of(precision));
  }
};

// An argument that is passed by value: one field, or those of a struct.
struct TypedScalar {
  struct Field {
    ElementType type;
    std::vector<Expression> values;  // one for each component, or none if `bytes` is all of it
    std::string bytes;               // of the field's length
  };

  std::vector<Field> fields;
  bool is_struct = false;
};

// The enumerators are in the order of OpenCL's CL_ADDRESS_ constants.
struct Sampler {
  enum class Addressing { kNone, kClampToEdge, kClamp, kRepeat, kMirroredRepeat };

  bool has_normalized_coordinates = false;
  Addressing addressing = Addressing::kClampToEdge;
  bool is_linear = false;

  auto operator<=>(const Sampler&) const = default;
};

}  // namespace hone
