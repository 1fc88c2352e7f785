#include "family/t1/python.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/expression.hpp"
#include "family/t1/python_tokens.hpp"

namespace hone {
namespace {

using Items = std::vector<PythonValue>;

// Each operator's translation, by how tightly it binds.
constexpr std::array<std::array<std::pair<std::string_view, std::string_view>, 4>, 3> kArithmetic =
    {{
        {{{"<<", "({} * pow(2, {}))"}, {">>", "floor_div({}, pow(2, {}))"}}},
        {{{"+", "({} + {})"}, {"-", "({} - {})"}}},
        {{{"*", "({} * {})"},
          {"/", "(1.0 * {} / {})"},
          {"//", "floor_div({}, {})"},
          {"%", "floor_mod({}, {})"}}},
    }};

class PythonParser {
 public:
  PythonParser(std::string_view text, PythonNames names, const std::string& place)
      : tokens_(text, place), names_(std::move(names)), place_(place) {}

  PythonValue parse() {
    PythonValue value = conditional();
    tokens_.require("");
    return value;
  }

 private:
  PythonValue conditional() {
    const PythonTokens::Nesting nesting(tokens_);
    PythonValue value = logic("or");
    if (!tokens_.accept("if")) return value;
    const PythonValue condition = logic("or");
    tokens_.require("else");
    return {made("({1} ? {0} : {2})", value, condition, conditional())};
  }

  // Python's `and` and `or` give one of their operands, which matters unless both are booleans.
  PythonValue logic(std::string_view word) {
    const auto operand = [&] { return word == "or" ? logic("and") : negation(); };
    PythonValue left = operand();
    while (tokens_.accept(word)) {
      const PythonValue right = operand();
      if (left.is_boolean && right.is_boolean) {
        left = {made(word == "or" ? "({} || {})" : "({} && {})", left, right), true};
      } else {
        left = {made(word == "or" ? "({0} ? {0} : {1})" : "({} ? {} : 0)", left, right)};
      }
    }
    return left;
  }

  PythonValue negation() {
    if (!tokens_.accept("not")) return comparison();
    const PythonTokens::Nesting nesting(tokens_);
    return {made("(!{})", negation()), true};
  }

  // a < b < c means a < b and b < c.
  PythonValue comparison() {
    PythonValue left = arithmetic(0);
    Items links;
    while (true) {
      const std::string symbol = tokens_.peek();
      const bool is_not_in = symbol == "not" && tokens_.peek(1) == "in";
      if (is_not_in) tokens_.take();
      const std::array symbols = {"==", "!=", "<", "<=", ">", ">=", "in"};
      if (!is_not_in && std::ranges::count(symbols, symbol) == 0) break;
      tokens_.take();
      const PythonValue right = arithmetic(0);
      if (is_not_in || symbol == "in") {
        Items tests = {{"0"}};
        for (const PythonValue& item : items_of(right))
          tests.push_back({made("({} == {})", left, item)});
        links.push_back({made(is_not_in ? "(!{})" : "{}", folded("({} || {})", tests))});
      } else {
        links.push_back({made("({} " + symbol + " {})", left, right)});
      }
      left = right;
    }
    return links.empty() ? left : PythonValue{folded("({} && {})", links).code, true};
  }

  PythonValue arithmetic(std::size_t level) {
    if (level == kArithmetic.size()) return signed_power();
    PythonValue left = arithmetic(level + 1);
    while (true) {
      const auto known = std::ranges::find_if(kArithmetic[level], [&](const auto& entry) {
        return !entry.first.empty() && tokens_.accept(entry.first);
      });
      if (known == kArithmetic[level].end()) return left;
      const PythonValue right = arithmetic(level + 1);
      if (known->first == "+" && left.code.empty()) {
        for (const PythonValue& item : items_of(right)) append(*left.items, item);
      } else {
        left = {made(known->second, left, right)};
      }
    }
  }

  PythonValue signed_power() {
    const PythonTokens::Nesting nesting(tokens_);
    if (tokens_.accept("-")) return {made("(-{})", signed_power())};
    if (tokens_.accept("+")) return signed_power();
    PythonValue value = atom();
    while (tokens_.accept("[")) {
      const Items items = items_of(value);
      const std::int64_t index = constant(conditional());
      if (index < -std::ssize(items) || index >= std::ssize(items))
        tokens_.fail("an index is out of range");
      value = items[static_cast<std::size_t>(index < 0 ? index + std::ssize(items) : index)];
      tokens_.require("]");
    }
    return tokens_.accept("**") ? PythonValue{made("pow({}, {})", value, signed_power())} : value;
  }

  PythonValue atom() {
    if (tokens_.accept("[")) return {"", false, sequence("]")};
    if (tokens_.accept("{")) return {"", false, sequence("}")};
    if (tokens_.accept("(")) {
      const bool is_list = tokens_.find_in_brackets(",") || tokens_.find_in_brackets("for");
      const Items items = sequence(")");
      return is_list || items.empty() ? PythonValue{"", false, items} : items[0];
    }
    const std::string token = tokens_.peek();
    if (!is_identifier(token) && !is_python_literal(token)) tokens_.expected("a number or a name");
    tokens_.take();
    if (is_python_literal(token)) return {token};
    if (token == "math" && tokens_.accept(".")) return call(tokens_.take());
    if (tokens_.peek() == "(") return call(token);
    if (const auto known = names_.find(token); known != names_.end()) {
      spend_on(known->second);
      return known->second;
    }
    if (lower_case(token) == "true" || lower_case(token) == "false")
      return {lower_case(token), true};
    if (token == "lambda" || tokens_.peek() == ".")
      tokens_.fail(fmt::format("'{}' is not supported", token));
    std::vector<std::string> known;
    for (const auto& name : names_) known.push_back(name.first);
    tokens_.fail(unknown_name("name", token, known));
  }

  // What stands between brackets, after the opening one.
  Items sequence(std::string_view closing) {
    Items items;
    if (const auto clauses = tokens_.find_in_brackets("for")) {
      const std::size_t element = tokens_.position();
      const std::optional<std::size_t> end = tokens_.find_in_brackets(closing);
      if (!end) tokens_.fail("a bracket is not closed");
      comprehend(element, *clauses, items);
      tokens_.seek(*end);
    } else {
      while (tokens_.peek() != closing) {
        append(items, conditional());
        if (!tokens_.accept(",")) break;
      }
    }
    tokens_.require(closing);
    return items;
  }

  // Parses the element anew for each value of the clauses from `clause` on.
  void comprehend(std::size_t element, std::size_t clause, Items& items) {
    const PythonTokens::Nesting nesting(tokens_);
    tokens_.seek(clause);
    if (tokens_.accept("if")) {
      if (constant({made("(!{})", logic("or"))}) == 0)
        comprehend(element, tokens_.position(), items);
    } else if (tokens_.accept("for")) {
      const std::string name = tokens_.take();
      tokens_.require("in");
      const Items values = items_of(logic("or"));
      const std::size_t next = tokens_.position();
      PythonNames::node_type hidden = names_.extract(name);
      for (const PythonValue& value : values) {
        names_[name] = value;
        comprehend(element, next, items);
      }
      names_.erase(name);
      names_.insert(std::move(hidden));
    } else {
      if (tokens_.peek().find_first_of(")]}") != 0) tokens_.expected("a closing bracket");
      tokens_.seek(element);
      append(items, conditional());
      tokens_.require("for");
    }
  }

  PythonValue call(const std::string& name) {
    static const std::map<std::string, std::string> kOfOne = {
        {"abs", "abs({})"},   {"int", "trunc({})"},   {"float", "(1.0 * {})"}, {"bool", "(!!{})"},
        {"ceil", "ceil({})"}, {"floor", "floor({})"}, {"sqrt", "sqrt({})"},    {"exp", "exp({})"},
        {"log2", "log2({})"}, {"sin", "sin({})"},     {"cos", "cos({})"}};
    static const std::map<std::string, std::string> kOfMany = {{"min", "min({}, {})"},
                                                               {"max", "max({}, {})"},
                                                               {"sum", "({} + {})"},
                                                               {"all", "({} && {})"},
                                                               {"any", "({} || {})"}};
    tokens_.require("(");
    const bool is_generator = tokens_.find_in_brackets("for").has_value();
    Items given = sequence(")");
    if (is_generator) given = {{"", false, given}};
    const std::size_t count = given.size();
    if (kOfOne.contains(name) && count == 1) return {made(kOfOne.at(name), given[0])};
    if (kOfMany.contains(name))
      return folded(kOfMany.at(name), count == 1 ? items_of(given[0]) : given);
    if (name == "pow" && count == 2) return {made("pow({}, {})", given[0], given[1])};
    if (name == "len" && count == 1) return {std::to_string(items_of(given[0]).size())};
    if ((name == "list" || name == "tuple") && count == 1) return {"", false, items_of(given[0])};
    if (name == "range" && count >= 1 && count <= 3) return range(given);
    tokens_.fail(fmt::format("the function {}() with {} arguments is not supported",
                             printable(name), count));
  }

  PythonValue range(const Items& bounds) {
    const std::int64_t stop = constant(bounds[bounds.size() == 1 ? 0 : 1]);
    const std::int64_t step = bounds.size() == 3 ? constant(bounds[2]) : 1;
    if (step == 0) tokens_.fail("the step of a range is 0");
    Items items;
    for (std::int64_t i = bounds.size() == 1 ? 0 : constant(bounds[0]);
         step > 0 ? i < stop : i > stop; i += step) {
      append(items, {fmt::format("({})", i)});
    }
    return {"", false, items};
  }

  // By halves, so that a long list does not nest deeply.
  PythonValue folded(const std::string& pattern, std::span<const PythonValue> items) {
    if (items.empty()) tokens_.fail("a list is empty");
    if (items.size() == 1) return items[0];
    return {made(pattern, folded(pattern, items.first(items.size() / 2)),
                 folded(pattern, items.subspan(items.size() / 2)))};
  }

  template <typename... Values>
  std::string made(std::string_view pattern, const Values&... values) {
    if ((values.code.empty() || ...)) tokens_.fail("a list stands where a number is expected");
    std::string code = fmt::format(fmt::runtime(pattern), values.code...);
    if (code.size() > kMaxExpressionLength) {
      tokens_.fail(
          fmt::format("written out, it is over the limit of {} characters", kMaxExpressionLength));
    }
    return code;
  }

  // Small enough that a range cannot overflow.
  std::int64_t constant(const PythonValue& value) {
    tokens_.spend(value.code.size());
    return Expression(made("{} + 0", value), {}, place_).evaluate({});
  }

  Items items_of(const PythonValue& value) {
    if (!value.items) tokens_.fail("a number stands where a list is expected");
    tokens_.spend(value.items->size());
    return *value.items;
  }

  void append(Items& items, const PythonValue& item) {
    if (items.size() == kMaxPythonItems) {
      tokens_.fail(fmt::format("a list is over the limit of {} items", kMaxPythonItems));
    }
    spend_on(item);
    items.push_back(item);
  }

  void spend_on(const PythonValue& value) {
    tokens_.spend(1 + value.code.size() / 16);
    if (!value.items) return;
    for (const PythonValue& item : *value.items) spend_on(item);
  }

  PythonTokens tokens_;
  PythonNames names_;
  const std::string& place_;
};

}  // namespace

PythonValue translate_python(std::string_view text, const PythonNames& names,
                             const std::string& place) {
  return PythonParser(text, names, place).parse();
}

}  // namespace hone
