#include "family/expression.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

enum class Expression::Operation : std::uint8_t {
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
};

class Expression::Parser {
 public:
  Parser(Expression& target, const Scope& scope, std::string_view text, std::size_t depth)
      : target_(target), scope_(scope), rest_(text), depth_(depth) {}

  std::size_t parse_all() {
    if (rest_.size() > kMaxExpressionLength) {
      target_.fail(fmt::format("longer than the limit of {} characters", kMaxExpressionLength));
    }
    const std::size_t root = choice();
    if (!trim(rest_).empty()) expected("an operator");
    return root;
  }

 private:
  struct Operator {
    std::string_view symbol;
    int binding;
    Operation operation;
  };
  // Longer symbols stand before their prefixes.
  static constexpr std::array<Operator, 13> kOperators = {{
      {"||", 1, Operation::kOr},
      {"&&", 2, Operation::kAnd},
      {"==", 3, Operation::kEqual},
      {"!=", 3, Operation::kNotEqual},
      {"<=", 4, Operation::kAtMost},
      {">=", 4, Operation::kAtLeast},
      {"<", 4, Operation::kLess},
      {">", 4, Operation::kGreater},
      {"+", 5, Operation::kAdd},
      {"-", 5, Operation::kSubtract},
      {"*", 6, Operation::kMultiply},
      {"/", 6, Operation::kDivide},
      {"%", 6, Operation::kRemainder},
  }};
  static constexpr std::array<std::pair<std::string_view, Operation>, 4> kFunctions = {{
      {"min", Operation::kMin},
      {"max", Operation::kMax},
      {"ceil_div", Operation::kCeilDiv},
      {"round_up", Operation::kRoundUp},
  }};

  std::size_t choice() {
    descend();
    std::size_t node = binary(1);
    if (accept("?")) {
      const std::size_t yes = choice();
      require(":");
      node = add({Operation::kChoose, 0, {node, yes, choice()}});
    }
    --depth_;
    return node;
  }

  std::size_t binary(int least_binding) {
    std::size_t left = unary();
    while (true) {
      rest_ = trim(rest_);
      const auto* found =
          std::find_if(kOperators.begin(), kOperators.end(),
                       [&](const auto& known) { return rest_.starts_with(known.symbol); });
      if (found == kOperators.end() || found->binding < least_binding) return left;
      rest_.remove_prefix(found->symbol.size());
      left = add({found->operation, 0, {left, binary(found->binding + 1), 0}});
    }
  }

  std::size_t unary() {
    const bool negate = accept("-");
    if (!negate && !accept("!")) return primary();
    descend();
    const std::size_t zero = add({Operation::kConstant, 0, {}});
    const std::size_t operand = unary();
    --depth_;
    return add({negate ? Operation::kSubtract : Operation::kEqual, 0, {zero, operand, 0}});
  }

  std::size_t primary() {
    if (accept("(")) {
      const std::size_t inner = choice();
      require(")");
      return inner;
    }
    const auto is_in_word = [](char c) { return is_identifier({&c, 1}) || (c >= '0' && c <= '9'); };
    const std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_in_word));
    if (word.empty()) expected("a number or a name");
    rest_.remove_prefix(word.size());
    if (is_identifier(word)) return accept("(") ? call(word) : name(word);
    const auto number = parse_integer(word);
    if (!number) target_.fail(fmt::format("{} is not a whole number of at most 63 bits", word));
    return add({Operation::kConstant, *number, {}});
  }

  std::size_t call(const std::string& word) {
    std::vector<std::string> names;
    for (const auto& [known, operation] : kFunctions) {
      names.emplace_back(known);
      if (known != word) continue;
      const std::size_t first = choice();
      require(",");
      const std::size_t second = choice();
      require(")");
      return add({operation, 0, {first, second, 0}});
    }
    target_.fail(unknown_name("function", word, names));
  }

  std::size_t name(const std::string& word) {
    const auto variable = std::find(scope_.variables.begin(), scope_.variables.end(), word);
    if (variable != scope_.variables.end()) {
      return add({Operation::kVariable, variable - scope_.variables.begin(), {}});
    }
    if (const auto found = scope_.definitions.find(word); found != scope_.definitions.end()) {
      return Parser(target_, scope_, found->second, depth_).parse_all();
    }
    std::vector<std::string> names = scope_.variables;
    for (const auto& definition : scope_.definitions) names.push_back(definition.first);
    target_.fail(unknown_name("name", word, names));
  }

  std::size_t add(const Node& node) {
    if (target_.nodes_.size() == kMaxExpressionNodes) {
      target_.fail(fmt::format("more than the limit of {} terms", kMaxExpressionNodes));
    }
    target_.nodes_.push_back(node);
    return target_.nodes_.size() - 1;
  }

  void descend() {
    if (++depth_ > kMaxExpressionDepth) {
      target_.fail(fmt::format("nested deeper than the limit of {} levels, or defined by itself",
                               kMaxExpressionDepth));
    }
  }

  bool accept(std::string_view symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void require(std::string_view symbol) {
    if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void expected(std::string_view what) const {
    if (trim(rest_).empty()) target_.fail(fmt::format("expected {} at the end", what));
    target_.fail(fmt::format("expected {} before '{}'", what, printable(rest_.substr(0, 20))));
  }

  Expression& target_;
  const Scope& scope_;
  std::string_view rest_;
  std::size_t depth_;
};

Expression::Expression() : text_("0"), nodes_{{Operation::kConstant, 0, {}}} {}

Expression::Expression(std::string text, const Scope& scope, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
  Parser(*this, scope, text_, 0).parse_all();
}

std::int64_t Expression::evaluate(std::span<const std::int64_t> variables) const {
  return value_of(nodes_.size() - 1, variables);
}

std::vector<std::size_t> Expression::variables_used() const {
  std::set<std::size_t> used;
  for (const Node& node : nodes_) {
    if (node.operation == Operation::kVariable) used.insert(static_cast<std::size_t>(node.value));
  }
  return {used.begin(), used.end()};
}

std::int64_t Expression::value_of(std::size_t index,
                                  std::span<const std::int64_t> variables) const {
  const Node& node = nodes_[index];
  if (node.operation == Operation::kConstant) return node.value;
  if (node.operation == Operation::kVariable)
    return variables[static_cast<std::size_t>(node.value)];
  const auto operand = [&](std::size_t which) { return value_of(node.operands[which], variables); };
  const std::int64_t a = operand(0);
  if (node.operation == Operation::kChoose) return operand(a != 0 ? 1 : 2);
  if (node.operation == Operation::kOr) return a != 0 || operand(1) != 0;
  if (node.operation == Operation::kAnd) return a != 0 && operand(1) != 0;
  return apply(node.operation, a, operand(1));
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
    default:
      break;
  }
  if (b == 0) fail("division by zero");
  fitting(x);
  if (operation == Operation::kDivide) return a / b;
  if (operation == Operation::kRemainder) return a % b;
  const std::int64_t ceiling = a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
  return operation == Operation::kCeilDiv ? ceiling : apply(Operation::kMultiply, ceiling, b);
}

void Expression::fail(std::string_view cause) const {
  throw Error("{}: in \"{}\": {}", place_, printable(text_.substr(0, 100)), cause);
}

}  // namespace hone
