#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "family/expression.hpp"

namespace hone {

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

  static std::string prefix_form(const Expression& expression, std::size_t index,
                                 const Scope& scope) {
    const auto& [operation, value, operands] = expression.nodes_[index];
    if (operation == Operation::kVariable)
      return scope.variables.at(static_cast<std::size_t>(value.bits));
    if (operation == Operation::kConstant) {
      return value.kind == Value::Kind::kReal ? value.text() : std::to_string(value.bits);
    }
    std::string form = "(?";
    for (const Operator& known : kOperators) {
      if (known.operation == operation) form = fmt::format("({}", known.symbol);
    }
    for (const auto& known : kFunctions) {
      if (known.second == operation) form = fmt::format("({}", known.first);
    }
    const std::size_t count = operation == Operation::kChoose ? 3
                              : operation < Operation::kAbs   ? 2
                                                              : 1;
    for (std::size_t i = 0; i < count; ++i)
      form += ' ' + prefix_form(expression, operands[i], scope);
    return form + ')';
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
  static constexpr std::array<std::pair<std::string_view, Operation>, 16> kFunctions = {{
      {"min", Operation::kMin},
      {"max", Operation::kMax},
      {"ceil_div", Operation::kCeilDiv},
      {"round_up", Operation::kRoundUp},
      {"floor_div", Operation::kFloorDiv},
      {"floor_mod", Operation::kFloorMod},
      {"pow", Operation::kPow},
      {"abs", Operation::kAbs},
      {"floor", Operation::kFloor},
      {"ceil", Operation::kCeil},
      {"trunc", Operation::kTrunc},
      {"sqrt", Operation::kSqrt},
      {"exp", Operation::kExp},
      {"log2", Operation::kLog2},
      {"sin", Operation::kSin},
      {"cos", Operation::kCos},
  }};

  std::size_t choice() {
    descend();
    std::size_t node = binary(1);
    if (accept("?")) {
      const std::size_t yes = choice();
      require(":");
      node = add({Operation::kChoose, {}, {node, yes, choice()}});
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
      left = add({found->operation, {}, {left, binary(found->binding + 1), 0}});
    }
  }

  std::size_t unary() {
    const bool negate = accept("-");
    if (!negate && !accept("!")) return primary();
    descend();
    const std::size_t zero = add({Operation::kConstant, {}, {}});
    const std::size_t operand = unary();
    --depth_;
    return add({negate ? Operation::kSubtract : Operation::kEqual, {}, {zero, operand, 0}});
  }

  std::size_t primary() {
    if (accept("(")) {
      const std::size_t inner = choice();
      require(")");
      return inner;
    }
    if (accept("'")) return quoted();
    const auto is_in_word = [](char c) { return is_identifier({&c, 1}) || (c >= '0' && c <= '9'); };
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_in_word));
    if (word.empty()) expected("a number or a name");
    if (is_identifier(word)) {
      rest_.remove_prefix(word.size());
      return accept("(") ? call(word) : name(word);
    }
    for (const char c : rest_.substr(word.size())) {
      const bool is_sign = (c == '-' || c == '+') && (word.back() == 'e' || word.back() == 'E');
      if (!is_in_word(c) && c != '.' && !is_sign) break;
      word += c;
    }
    rest_.remove_prefix(word.size());
    return add({Operation::kConstant, number(word), {}});
  }

  Value number(const std::string& word) const {
    if (const auto whole = parse_integer(word)) return {*whole};
    const auto real = parse_real(word);
    if (!real || word.find_first_of(".eE") == std::string::npos ||
        word.find_first_of("xX") != std::string::npos) {
      target_.fail(fmt::format("{} is not a decimal number of at most 63 bits", word));
    }
    return Value::of_real(*real);
  }

  std::size_t quoted() {
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    require("'");
    return add({Operation::kConstant, {text_value(text), Value::Kind::kText}, {}});
  }

  std::size_t call(const std::string& word) {
    std::vector<std::string> names;
    for (const auto& [known, operation] : kFunctions) {
      names.emplace_back(known);
      if (known != word) continue;
      const std::size_t first = choice();
      const bool takes_two = operation < Operation::kAbs;
      if (takes_two) require(",");
      const std::size_t second = takes_two ? choice() : 0;
      require(")");
      return add({operation, {}, {first, second, 0}});
    }
    target_.fail(unknown_name("function", word, names));
  }

  std::size_t name(const std::string& word) {
    const auto variable = std::find(scope_.variables.begin(), scope_.variables.end(), word);
    if (variable != scope_.variables.end()) {
      return add({Operation::kVariable, {variable - scope_.variables.begin()}, {}});
    }
    if (const auto found = scope_.definitions.find(word); found != scope_.definitions.end()) {
      return Parser(target_, scope_, found->second, depth_).parse_all();
    }
    if (word == "true" || word == "false") return add({Operation::kConstant, {word == "true"}, {}});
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

Expression::Expression() : text_("0"), nodes_{{Operation::kConstant, {}, {}}} {}

Expression::Expression(std::string text, const Scope& scope, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
  Parser(*this, scope, text_, 0).parse_all();
}

std::string Expression::prefix_form(const Scope& scope) const {
  return Parser::prefix_form(*this, nodes_.size() - 1, scope);
}

}  // namespace hone
