#include "family/expression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace hone {
namespace {

using Value = Expression::Value;

Value decoded(std::int64_t value) {
  if (value < kFirstCode) return {value};
  if (kind_of(value) == ValueKind::kBoolean) return {value == boolean_value(true)};
  if (kind_of(value) == ValueKind::kText) return {value, Value::Kind::kText};
  return Value::of_real(value_number(value));
}

bool is_true(Value value) {
  return value.kind == Value::Kind::kReal ? value.real() != 0 : value.bits != 0;
}

}  // namespace

Value Value::of_real(double number) {
  return {std::bit_cast<std::int64_t>(number), Kind::kReal};
}

double Value::real() const {
  return kind == Kind::kReal ? std::bit_cast<double>(bits) : static_cast<double>(bits);
}

std::string Value::text() const {
  if (kind != Kind::kReal) return kind == Kind::kText ? value_text(bits) : std::to_string(bits);
  const std::string digits = fmt::format("{}", real());
  return parse_integer(digits) ? digits + ".0" : digits;
}

std::int64_t Expression::evaluate(Variables variables) const {
  const Value value = evaluate_number(variables);
  if (value.kind == Value::Kind::kWhole) return value.bits;
  if (value.real() != std::floor(value.real())) {
    fail(fmt::format("it comes to {}, which is not a whole number", value.real()));
  }
  return whole(value.real()).bits;
}

Value Expression::evaluate_number(Variables variables) const {
  const Value value = evaluate_any(variables);
  if (value.kind == Value::Kind::kText) fail("it comes to a text, not a number");
  return value;
}

Value Expression::evaluate_any(Variables variables) const {
  return value_of(nodes_.size() - 1, variables);
}

std::vector<std::size_t> Expression::variables_used() const {
  std::set<std::size_t> used;
  for (const Node& node : nodes_) {
    if (node.operation == Operation::kVariable) {
      used.insert(static_cast<std::size_t>(node.value.bits));
    }
  }
  return {used.begin(), used.end()};
}

Value Expression::value_of(std::size_t index, Variables variables) const {
  const Node& node = nodes_[index];
  const Operation operation = node.operation;
  if (operation == Operation::kConstant) return node.value;
  if (operation == Operation::kVariable) {
    return decoded(variables[static_cast<std::size_t>(node.value.bits)]);
  }
  const auto operand = [&](std::size_t which) { return value_of(node.operands[which], variables); };
  const Value a = operand(0);
  if (operation == Operation::kChoose) return operand(is_true(a) ? 1 : 2);
  if (operation == Operation::kOr) return {is_true(a) || is_true(operand(1))};
  if (operation == Operation::kAnd) return {is_true(a) && is_true(operand(1))};
  const Value b = operation < Operation::kAbs ? operand(1) : a;
  if (a.kind == Value::Kind::kText || b.kind == Value::Kind::kText) {
    if (operation != Operation::kEqual && operation != Operation::kNotEqual) {
      fail("a text can only be compared, with == or !=");
    }
    return {(a.kind == b.kind && a.bits == b.bits) == (operation == Operation::kEqual)};
  }
  if (operation >= Operation::kAbs) return apply_to_one(operation, a);
  if (a.kind == Value::Kind::kReal || b.kind == Value::Kind::kReal ||
      (operation == Operation::kPow && b.bits < 0)) {
    return apply_to_reals(operation, a.real(), b.real());
  }
  return {apply(operation, a.bits, b.bits)};
}

Value Expression::whole(double number) const {
  if (!(std::abs(number) < 0x1p62)) fail("a value overflows 62 bits");
  return {static_cast<std::int64_t>(number)};
}

Value Expression::apply_to_one(Operation operation, Value a) const {
  const double x = a.real();
  if (a.kind == Value::Kind::kWhole && operation <= Operation::kTrunc) {
    return operation == Operation::kAbs && x < 0 ? Value{apply(Operation::kSubtract, 0, a.bits)}
                                                 : a;
  }
  if (operation == Operation::kFloor) return whole(std::floor(x));
  if (operation == Operation::kCeil) return whole(std::ceil(x));
  if (operation == Operation::kTrunc) return whole(x);
  if (operation == Operation::kAbs) return Value::of_real(std::abs(x));
  if (operation == Operation::kSqrt) return Value::of_real(std::sqrt(x));
  if (operation == Operation::kExp) return Value::of_real(std::exp(x));
  if (operation == Operation::kLog2) return Value::of_real(std::log2(x));
  return Value::of_real(operation == Operation::kSin ? std::sin(x) : std::cos(x));
}

Value Expression::apply_to_reals(Operation operation, double a, double b) const {
  if (operation <= Operation::kAtLeast) return {apply(operation, (a > b) - (a < b), 0)};
  if (operation == Operation::kAdd) return Value::of_real(a + b);
  if (operation == Operation::kSubtract) return Value::of_real(a - b);
  if (operation == Operation::kMultiply) return Value::of_real(a * b);
  if (operation == Operation::kMin) return Value::of_real(std::min(a, b));
  if (operation == Operation::kMax) return Value::of_real(std::max(a, b));
  if (operation == Operation::kPow) return Value::of_real(std::pow(a, b));
  if (b == 0) fail("division by zero");
  if (operation == Operation::kDivide) return Value::of_real(a / b);
  if (operation == Operation::kRemainder) return Value::of_real(std::fmod(a, b));
  if (operation == Operation::kCeilDiv) return whole(std::ceil(a / b));
  if (operation == Operation::kRoundUp) return Value::of_real(std::ceil(a / b) * b);
  if (operation == Operation::kFloorDiv) return whole(std::floor(a / b));
  return Value::of_real(a - std::floor(a / b) * b);
}

std::int64_t Expression::apply(Operation operation, std::int64_t a, std::int64_t b) const {
  // Trying the operation in floating point first needs no compiler's own overflow checks.
  const auto fitting = [&](double estimate) {
    if (estimate >= 0x1p62 || estimate <= -0x1p62) fail("a value overflows 62 bits");
  };
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  switch (operation) {
    case Operation::kEqual:
      return a == b;
    case Operation::kNotEqual:
      return a != b;
    case Operation::kLess:
      return a < b;
    case Operation::kAtMost:
      return a <= b;
    case Operation::kGreater:
      return a > b;
    case Operation::kAtLeast:
      return a >= b;
    case Operation::kMin:
      return std::min(a, b);
    case Operation::kMax:
      return std::max(a, b);
    case Operation::kAdd:
      fitting(x + y);
      return a + b;
    case Operation::kSubtract:
      fitting(x - y);
      return a - b;
    case Operation::kMultiply:
      fitting(x * y);
      return a * b;
    case Operation::kPow: {
      const std::int64_t root = b == 0 ? 1 : apply(operation, a, b / 2);
      return apply(Operation::kMultiply, apply(Operation::kMultiply, root, root),
                   b % 2 == 1 ? a : 1);
    }
    default:
      break;
  }
  if (b == 0) fail("division by zero");
  fitting(x);
  if (operation == Operation::kDivide) return a / b;
  if (operation == Operation::kRemainder) return a % b;
  const bool rounds_down = a % b != 0 && (a < 0) != (b < 0);
  if (operation == Operation::kFloorDiv) return a / b - (rounds_down ? 1 : 0);
  if (operation == Operation::kFloorMod) return a % b + (rounds_down ? b : 0);
  const std::int64_t ceiling = a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
  return operation == Operation::kCeilDiv ? ceiling : apply(Operation::kMultiply, ceiling, b);
}

void Expression::fail(std::string_view cause) const {
  throw Error("{}: in \"{}\": {}", place_, printable(text_.substr(0, 100)), cause);
}

}  // namespace hone
