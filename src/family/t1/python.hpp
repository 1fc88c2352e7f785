#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

inline constexpr std::size_t kMaxPythonItems = 4096;  // in one list

// A Python expression in the terms of an Expression. A parameter's name is both at once: its value,
// and in max() or min() the list of its values.
struct PythonValue {
  std::string code;  // empty for a list
  bool is_boolean = false;
  std::optional<std::vector<PythonValue>> items = std::nullopt;
};
using PythonNames = std::map<std::string, PythonValue>;

// Takes arithmetic, logic, lists, ranges and comprehensions, which is what T1 files use. Nothing is
// run. Anything else throws an Error that starts with `place` and names it.
PythonValue translate_python(std::string_view text, const PythonNames& names,
                             const std::string& place);

}  // namespace hone
