// Works out formulas, for descriptions and the lookup alike, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_FORMULA_HPP
#define HONE_DATABASE_LOOKUP_FORMULA_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "lookup_values.hpp"

namespace hone::database {
inline namespace v3 {
namespace detail {

// For a variable without a value. An open one may be chosen to suit, and an unknown one may not.
inline constexpr std::int64_t kOpenValue = kFirstFraction - 2;
inline constexpr std::int64_t kUnknownValue = kFirstFraction - 1;

// What a formula comes to.
struct Term {
  // Where kinds meet, the later one prevails.
  enum class Kind : std::uint8_t {
    kWhole,
    kReal,
    kText,
    kOpen,
    kUnknown,
    kOverflow,
    kDivisionByZero,
    kTextInArithmetic,
  };
  std::int64_t bits = 0;  // the whole number, the bits of the real one, or the text's code
  Kind kind = Kind::kWhole;

  static Term of_real(double number) { return {same_bits<std::int64_t>(number), Kind::kReal}; }
  static Term of_value(std::int64_t value) {
    if (value < kFirstCode) return {value};
    if (value == kOpenValue) return {0, Kind::kOpen};
    if (value == kUnknownValue) return {0, Kind::kUnknown};
    if (kind_of(value) == ValueKind::kBoolean) return {value == boolean_value(true)};
    return value < kFirstFraction ? Term{value, Kind::kText} : of_real(value_number(value));
  }
  double real() const {
    return kind == Kind::kReal ? same_bits<double>(bits) : static_cast<double>(bits);
  }
  // As a #define takes it. A real number has a point or an exponent.
  std::string text() const {
    if (kind != Kind::kReal) return kind == Kind::kText ? value_text(bits) : std::to_string(bits);
    return real_text(real()) + (whole_in(real_text(real())) ? ".0" : "");
  }
  bool is_known() const { return kind <= Kind::kText; }
  bool has_failed() const { return kind > Kind::kUnknown; }
  bool is(bool truth) const { return is_known() && (real() != 0) == truth; }
};

// clang-format off
enum class Operation : std::uint8_t {
  kConstant, kVariable, kChoose, kOr, kAnd,
  kEqual, kNotEqual, kLess, kAtMost, kGreater, kAtLeast,
  kMin, kMax, kAdd, kSubtract, kMultiply, kPow,
  kDivide, kRemainder, kCeilDiv, kRoundUp, kFloorDiv, kFloorMod,
  kAbs, kFloor, kCeil, kTrunc, kSqrt, kExp, kLog2, kSin, kCos,  // these take one operand
};
// clang-format on

inline Term whole_of(double number) {
  if (std::abs(number) < 0x1p62) return {static_cast<std::int64_t>(number)};
  return {0, Term::Kind::kOverflow};
}

inline Term apply_to_one(Operation operation, Term a) {
  const double x = a.real();
  if (a.kind == Term::Kind::kWhole && operation <= Operation::kTrunc) {
    if (operation != Operation::kAbs || x >= 0) return a;
    return whole_of(x).has_failed() ? whole_of(x) : Term{-a.bits};
  }
  if (operation == Operation::kFloor) return whole_of(std::floor(x));
  if (operation == Operation::kCeil) return whole_of(std::ceil(x));
  if (operation == Operation::kTrunc) return whole_of(x);
  if (operation == Operation::kAbs) return Term::of_real(std::abs(x));
  if (operation == Operation::kSqrt) return Term::of_real(std::sqrt(x));
  if (operation == Operation::kExp) return Term::of_real(std::exp(x));
  if (operation == Operation::kLog2) return Term::of_real(std::log2(x));
  return Term::of_real(operation == Operation::kSin ? std::sin(x) : std::cos(x));
}

template <typename Number>
bool compare(Operation operation, Number a, Number b) {
  if (operation <= Operation::kNotEqual) return (a == b) == (operation == Operation::kEqual);
  if (operation <= Operation::kAtMost) return operation == Operation::kLess ? a < b : a <= b;
  return operation == Operation::kGreater ? a > b : a >= b;
}

inline Term apply_to_reals(Operation operation, double a, double b) {
  if (operation <= Operation::kAtLeast) return {compare(operation, a, b)};
  if (operation == Operation::kMin) return Term::of_real(std::min(a, b));
  if (operation == Operation::kMax) return Term::of_real(std::max(a, b));
  if (operation == Operation::kAdd) return Term::of_real(a + b);
  if (operation == Operation::kSubtract) return Term::of_real(a - b);
  if (operation == Operation::kMultiply) return Term::of_real(a * b);
  if (operation == Operation::kPow) return Term::of_real(std::pow(a, b));
  if (operation == Operation::kDivide) return Term::of_real(a / b);
  if (operation == Operation::kRemainder) return Term::of_real(std::fmod(a, b));
  if (operation == Operation::kCeilDiv) return whole_of(std::ceil(a / b));
  if (operation == Operation::kRoundUp) return Term::of_real(std::ceil(a / b) * b);
  if (operation == Operation::kFloorDiv) return whole_of(std::floor(a / b));
  return Term::of_real(a - std::floor(a / b) * b);
}

inline Term apply_to_wholes(Operation operation, std::int64_t a, std::int64_t b) {
  if (operation <= Operation::kAtLeast) return {compare(operation, a, b)};
  if (operation == Operation::kMin) return {std::min(a, b)};
  if (operation == Operation::kMax) return {std::max(a, b)};
  // Trying it in floating point first needs no compiler's own overflow checks.
  const auto x = static_cast<double>(a);
  const double estimate = operation <= Operation::kPow
                              ? apply_to_reals(operation, x, static_cast<double>(b)).real()
                              : x;
  if (std::abs(estimate) >= 0x1p62) return {0, Term::Kind::kOverflow};
  if (operation == Operation::kAdd) return {a + b};
  if (operation == Operation::kSubtract) return {a - b};
  if (operation == Operation::kMultiply) return {a * b};
  if (operation == Operation::kPow) {
    const std::int64_t root = b == 0 ? 1 : apply_to_wholes(operation, a, b / 2).bits;
    return {root * root * (b % 2 == 1 ? a : 1)};
  }
  if (operation == Operation::kDivide) return {a / b};
  if (operation == Operation::kRemainder) return {a % b};
  const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
  if (operation == Operation::kFloorDiv) return {a / b - (rounds_down ? 1 : 0)};
  if (operation == Operation::kFloorMod) return {a % b + (rounds_down ? b : 0)};
  const std::int64_t ceiling = a / b + (a % b != 0 && !rounds_down ? 1 : 0);
  if (operation == Operation::kCeilDiv) return {ceiling};
  return apply_to_wholes(Operation::kMultiply, ceiling, b);
}

inline Term operate(Operation operation, Term a, Term b) {
  const Term::Kind kind = std::max(a.kind, b.kind);
  if (kind > Term::Kind::kText) return {0, kind};
  if (kind == Term::Kind::kText) {
    if (operation > Operation::kNotEqual) return {0, Term::Kind::kTextInArithmetic};
    return {(a.kind == b.kind && a.bits == b.bits) == (operation == Operation::kEqual)};
  }
  if (operation >= Operation::kAbs) return apply_to_one(operation, a);
  if (operation >= Operation::kDivide && b.is(false)) return {0, Term::Kind::kDivisionByZero};
  if (kind == Term::Kind::kReal || (operation == Operation::kPow && b.bits < 0)) {
    return apply_to_reals(operation, a.real(), b.real());
  }
  return apply_to_wholes(operation, a.bits, b.bits);
}

// C's arithmetic on whole and real numbers, and equality of texts. It has no loops, so it always
// ends. A variable without a value leaves the outcome undecided only where it matters.
struct Formula {
  static constexpr std::uint8_t kSlots = 16;

  struct Node {
    Operation operation = Operation::kConstant;
    Term term = {};  // a constant, or a variable's index
    std::size_t operands[3] = {};
    std::uint8_t slot = kSlots;  // a lower one keeps the outcome of a node with several users
  };
  std::vector<Node> nodes = std::vector<Node>(1);  // the root is last

  Term evaluate(const std::int64_t* variables) const {
    Known known;
    known.variables = variables;
    return at(nodes.size() - 1, known);
  }

 private:
  // Clearing the slots would take longer than most formulas do.
  struct Known {
    const std::int64_t* variables = nullptr;
    unsigned filled = 0;  // a bit for each slot
    std::int64_t bits[kSlots];
    Term::Kind kinds[kSlots];
  };

  // Short, so that a constant or a variable costs no call.
  Term at(std::size_t index, Known& known) const {
    const Node& node = nodes[index];
    if (node.operation == Operation::kConstant) return node.term;
    if (node.operation == Operation::kVariable)
      return Term::of_value(known.variables[node.term.bits]);
    return node.slot == kSlots ? outcome_of(node, known) : kept_outcome_of(node, known);
  }

  Term kept_outcome_of(const Node& node, Known& known) const {
    if ((known.filled >> node.slot & 1U) == 0) {
      const Term outcome = outcome_of(node, known);
      known.bits[node.slot] = outcome.bits;
      known.kinds[node.slot] = outcome.kind;
      known.filled |= 1U << node.slot;
    }
    return {known.bits[node.slot], known.kinds[node.slot]};
  }

  Term outcome_of(const Node& node, Known& known) const {
    const Operation operation = node.operation;
    const Term a = at(node.operands[0], known);
    if (a.has_failed()) return a;
    if (operation > Operation::kAnd) {
      return operate(operation, a, operation < Operation::kAbs ? at(node.operands[1], known) : a);
    }
    if (operation == Operation::kChoose) {
      if (a.is_known()) return at(node.operands[a.is(true) ? 1 : 2], known);
      const Term yes = at(node.operands[1], known);
      const Term no = at(node.operands[2], known);
      if (yes.kind == no.kind && yes.bits == no.bits && yes.is_known()) return yes;
      return {0, std::max({a.kind, yes.kind, no.kind})};
    }
    const bool decisive = operation == Operation::kOr;
    if (a.is(decisive)) return {decisive};
    const Term b = at(node.operands[1], known);
    if (b.is(decisive)) return {decisive};
    return a.is_known() && b.is_known() ? Term{!decisive} : Term{0, std::max(a.kind, b.kind)};
  }
};

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
