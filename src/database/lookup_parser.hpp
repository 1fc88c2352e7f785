// Reads formulas, for descriptions and the lookup alike, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_PARSER_HPP
#define HONE_DATABASE_LOOKUP_PARSER_HPP

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lookup_formula.hpp"

namespace hone::database {
inline namespace v3 {
namespace detail {

inline constexpr std::size_t kMaxFormulaDepth = 256;
inline constexpr std::size_t kMaxFormulaNodes = 1 << 14;

struct Symbol {
  std::string_view text;
  Operation operation;
  int binding = 0;
};

// Longer symbols stand before their prefixes.
inline constexpr Symbol kOperators[] = {
    {"||", Operation::kOr, 1},       {"&&", Operation::kAnd, 2},     {"==", Operation::kEqual, 3},
    {"!=", Operation::kNotEqual, 3}, {"<=", Operation::kAtMost, 4},  {">=", Operation::kAtLeast, 4},
    {"<", Operation::kLess, 4},      {">", Operation::kGreater, 4},  {"+", Operation::kAdd, 5},
    {"-", Operation::kSubtract, 5},  {"*", Operation::kMultiply, 6}, {"/", Operation::kDivide, 6},
    {"%", Operation::kRemainder, 6}};

inline constexpr Symbol kFunctions[] = {{"min", Operation::kMin},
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
                                        {"cos", Operation::kCos}};

// The names that a formula may use. has_extension('x') is the variable "has_extension x".
struct Scope {
  std::vector<std::string> variables;
  std::map<std::string, std::string> definitions;  // a name for another formula
};

// It throws nothing, for programs that are built without exceptions.
class FormulaParser {
 public:
  FormulaParser(std::string_view text, const Scope& scope,
                std::size_t most_depth = kMaxFormulaDepth,
                std::size_t most_nodes = kMaxFormulaNodes)
      : scope_(scope), most_depth_(most_depth), most_nodes_(most_nodes) {
    formula.nodes.clear();
    whole_text(text);
    if (!error.empty()) formula.nodes = {{Operation::kConstant, {0, Term::Kind::kUnknown}}};
  }

  Formula formula;
  std::string error;                   // the first one, if any
  std::string unknown_function;        // if that is the error
  std::vector<std::string> new_names;  // not in the scope; they count as its next variables

 private:
  static bool is_in_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  }

  std::size_t whole_text(std::string_view text) {
    const std::string_view outer = std::exchange(rest_, text);
    const std::size_t root = choice();
    if (accept("") && !rest_.empty()) expected("an operator");
    if (error.empty()) rest_ = outer;
    return root;
  }

  std::size_t choice() {
    if (!descend()) return 0;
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
    for (std::size_t left = unary();;) {
      accept("");
      const Symbol* found = std::find_if(std::begin(kOperators), std::end(kOperators),
                                         [&](const Symbol& known) { return is_next(known.text); });
      if (found == std::end(kOperators) || found->binding < least_binding) return left;
      accept(found->text);
      left = add({found->operation, {}, {left, binary(found->binding + 1)}});
    }
  }

  std::size_t unary() {
    const bool negate = accept("-");
    if (!negate && !accept("!")) return primary();
    if (!descend()) return 0;
    const std::size_t zero = add({});
    const std::size_t operand = unary();
    --depth_;
    return add({negate ? Operation::kSubtract : Operation::kEqual, {}, {zero, operand}});
  }

  std::size_t primary() {
    if (accept("(")) return closed(choice());
    if (is_next("'")) return add({Operation::kConstant, {text_code(quoted()), Term::Kind::kText}});
    const bool is_number = !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
    std::string word;
    for (const char c : rest_) {
      const bool is_sign = (c == '-' || c == '+') && is_number && (word.back() | ' ') == 'e';
      if (!is_in_word(c) && (c != '.' || !is_number) && !is_sign) break;
      word += c;
    }
    if (word.empty()) return expected("a number or a name");
    accept(word);
    if (!is_number) return accept("(") ? closed(call(word)) : name(word);
    if (const auto whole = whole_in(word)) return add({Operation::kConstant, {*whole}});
    const auto real =
        word.find_first_of(".eE") < word.find_first_of("xX") ? real_in(word) : std::nullopt;
    if (!real) return fail(word + " is not a decimal number of at most 63 bits");
    return add({Operation::kConstant, Term::of_real(*real)});
  }

  std::string_view quoted() {
    require("'");
    const std::string_view text = rest_.substr(0, rest_.find('\''));
    rest_.remove_prefix(text.size());
    require("'");
    return text;
  }

  std::size_t call(const std::string& word) {
    if (word == "has_extension") return name(word + ' ' + std::string(quoted()));
    for (const Symbol& function : kFunctions) {
      if (function.text != word) continue;
      const std::size_t first = choice();
      if (function.operation >= Operation::kAbs) return add({function.operation, {}, {first}});
      require(",");
      return add({function.operation, {}, {first, choice()}});
    }
    if (error.empty()) unknown_function = word;
    return fail("unknown function " + word);
  }

  std::size_t name(const std::string& word) {
    const std::vector<std::string>& known = scope_.variables;
    auto place = std::find(known.begin(), known.end(), word) - known.begin();
    if (known.begin() + place == known.end()) {
      const auto definition = scope_.definitions.find(word);
      if (definition != scope_.definitions.end()) return defined(definition->second);
      if (word == "true" || word == "false") return add({Operation::kConstant, {word == "true"}});
      const auto met = std::find(new_names.begin(), new_names.end(), word);
      place += met - new_names.begin();
      if (met == new_names.end()) new_names.push_back(word);
    }
    return add({Operation::kVariable, {place}});
  }

  // While there are slots, all uses of a definition share its node, which is worked out once.
  std::size_t defined(const std::string& text) {
    const auto earlier = definitions_.find(text);
    if (earlier != definitions_.end() && error.empty()) {
      std::uint8_t& slot = formula.nodes[earlier->second].slot;
      if (slot == Formula::kSlots && slots_ < Formula::kSlots) slot = slots_++;
      if (slot < Formula::kSlots) return earlier->second;
    }
    const std::size_t root = whole_text(text);
    return definitions_[text] = root;
  }

  std::size_t add(const Formula::Node& node) {
    if (formula.nodes.size() == most_nodes_) {
      return fail("more than the limit of " + std::to_string(most_nodes_) + " terms");
    }
    formula.nodes.push_back(node);
    return formula.nodes.size() - 1;
  }

  bool descend() {
    if (++depth_ > most_depth_) {
      fail("nested deeper than the limit of " + std::to_string(most_depth_) +
           " levels, or defined by itself");
    }
    return error.empty();
  }

  bool is_next(std::string_view symbol) const { return rest_.substr(0, symbol.size()) == symbol; }

  // Passes over blanks in any case.
  bool accept(std::string_view symbol) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!is_next(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void require(const std::string& symbol) {
    if (!accept(symbol)) expected("'" + symbol + "'");
  }

  std::size_t closed(std::size_t node) {
    require(")");
    return node;
  }

  std::size_t expected(const std::string& what) {
    const std::string next(rest_.substr(0, 20));
    return fail("expected " + what + (next.empty() ? " at the end" : " before '" + next + "'"));
  }

  // With nothing left to read, every caller returns.
  std::size_t fail(std::string cause) {
    if (error.empty()) error = std::move(cause);
    rest_ = {};
    return 0;
  }

  const Scope& scope_;
  std::size_t most_depth_;
  std::size_t most_nodes_;
  std::string_view rest_;
  std::size_t depth_ = 0;
  std::map<std::string_view, std::size_t> definitions_;  // the node of each text that was read
  std::uint8_t slots_ = 0;
};

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
