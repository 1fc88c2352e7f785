#pragma once

#include <string>

#include "base/values.hpp"

namespace hone {

// What an application gave its compiler.
struct CapturedProgram {
  std::string source;
  std::string options;
};

// By Hone, in every description.
inline bool is_reserved_name(std::string_view name) {
  return name == "PRECISION" || name == "element_bytes" || name == "is_complex" || name == "step";
}

// With its includes written in, as they are found from the current folder.
CapturedProgram self_contained(const CapturedProgram& program);

// Drivers tell an argument's type with macros expanded, but not typedefs.
std::string with_typedefs_as_macros(const std::string& source);

// Takes the numeric defines out of the options and the source, and returns them.
NamedValues extract_numeric_defines(CapturedProgram& program);

}  // namespace hone
