#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/lookup_parser.hpp"

namespace hone {

inline constexpr std::size_t kMaxExpressionLength = 4096;
inline constexpr std::size_t kMaxExpressionDepth = 64;
inline constexpr std::size_t kMaxExpressionNodes = 4096;  // with those of its definitions

using database::detail::Scope;

// A formula of a description, whose faults are errors that say where it stands.
class Expression {
 public:
  using Value = database::detail::Term;
  using Variables = std::span<const std::int64_t>;

  // The constant 0.
  Expression() = default;
  // Errors, now or when evaluating, start with `place`.
  Expression(std::string text, const Scope& scope, std::string place);

  // Each takes a value for each of the scope's variables. Overflow and division by zero throw, and
  // so does a result of the wrong kind.
  std::int64_t evaluate(Variables variables) const;
  Value evaluate_number(Variables variables) const;
  Value evaluate_any(Variables variables) const;

  // Sorted indices into the scope's variables.
  std::vector<std::size_t> variables_used() const;

  const std::string& text() const { return text_; }
  std::size_t node_count() const { return formula_.nodes.size(); }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string text_ = "0";
  std::string place_;
  database::detail::Formula formula_;
};

// The words of a text, which need not be a formula, and the variable of each has_extension('...').
std::set<std::string> names_in(std::string_view text);

}  // namespace hone
