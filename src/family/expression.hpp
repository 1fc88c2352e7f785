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

// C's arithmetic on whole and real numbers, and equality of texts. It has no loops, so it always
// ends.
class Expression {
 public:
  struct Value {
    enum class Kind : std::uint8_t { kWhole, kReal, kText };
    std::int64_t bits = 0;  // the whole number, the bits of the real one, or the text's code
    Kind kind = Kind::kWhole;

    static Value of_real(double number);
    double real() const;
    // As a #define takes it. A real number has a point or an exponent.
    std::string text() const;
  };
  using Variables = std::span<const std::int64_t>;

  // The constant 0.
  Expression();
  // Errors, now or when evaluating, start with `place`.
  Expression(std::string text, const Scope& scope, std::string place);

  // Each takes a value for each of the scope's variables. Overflow and division by zero throw, and
  // so does a result of the wrong kind.
  std::int64_t evaluate(Variables variables) const;
  Value evaluate_number(Variables variables) const;
  Value evaluate_any(Variables variables) const;

  // Sorted indices into the scope's variables.
  std::vector<std::size_t> variables_used() const;

  // With definitions written out, as in "(== (% m MWG) 0)" and "(? a b c)". A text is its code.
  std::string prefix_form(const Scope& scope) const;

  const std::string& text() const { return text_; }
  std::size_t node_count() const { return nodes_.size(); }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  enum class Operation : std::uint8_t {
    kConstant,
    kVariable,
    kChoose,
    kOr,
    kAnd,
    kEqual,
    kNotEqual,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kMin,
    kMax,
    kCeilDiv,
    kRoundUp,
    kFloorDiv,
    kFloorMod,
    kPow,
    // These take one operand.
    kAbs,
    kFloor,
    kCeil,
    kTrunc,
    kSqrt,
    kExp,
    kLog2,
    kSin,
    kCos,
  };
  struct Node {
    Operation operation;
    Value value;  // a constant, or a variable's index
    std::size_t operands[3];
  };
  class Parser;

  Value value_of(std::size_t index, Variables variables) const;
  Value apply_to_one(Operation operation, Value a) const;
  Value apply_to_reals(Operation operation, double a, double b) const;
  std::int64_t apply(Operation operation, std::int64_t a, std::int64_t b) const;
  Value whole(double number) const;

  std::string text_;
  std::string place_;
  std::vector<Node> nodes_;  // the root is last
};

}  // namespace hone
