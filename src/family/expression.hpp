#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

inline constexpr std::size_t kMaxExpressionLength = 4096;
inline constexpr std::size_t kMaxExpressionDepth = 64;
inline constexpr std::size_t kMaxExpressionNodes = 4096;  // with definitions written out

// The names that an expression may use.
struct Scope {
  std::vector<std::string> variables;
  std::map<std::string, std::string> definitions;  // a name for another expression
};

// Integer arithmetic with C's operators. It has no loops, so it always ends.
class Expression {
 public:
  // The constant 0.
  Expression();
  // Errors, now or when evaluating, start with `place`.
  Expression(std::string text, const Scope& scope, std::string place);

  // Takes a value for each of the scope's variables. Overflow and division by zero throw.
  std::int64_t evaluate(std::span<const std::int64_t> variables) const;

  // Sorted indices into the scope's variables.
  std::vector<std::size_t> variables_used() const;

  const std::string& text() const { return text_; }
  std::size_t node_count() const { return nodes_.size(); }

 private:
  enum class Operation : std::uint8_t;
  struct Node {
    Operation operation;
    std::int64_t value;  // a constant, or a variable's index
    std::size_t operands[3];
  };
  class Parser;

  std::int64_t value_of(std::size_t index, std::span<const std::int64_t> variables) const;
  std::int64_t apply(Operation operation, std::int64_t a, std::int64_t b) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::string text_;
  std::string place_;
  std::vector<Node> nodes_;  // the root is last
};

}  // namespace hone
