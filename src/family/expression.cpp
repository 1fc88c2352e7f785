#include "family/expression.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/values.hpp"

namespace hone {

using database::detail::Operation;

Expression::Expression(std::string text, const Scope& scope, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
  if (text_.size() > kMaxExpressionLength) {
    fail(fmt::format("longer than the limit of {} characters", kMaxExpressionLength));
  }
  database::detail::FormulaParser parser(text_, scope, kMaxExpressionDepth, kMaxExpressionNodes);
  std::vector<std::string> names;
  if (!parser.new_names.empty()) {
    names = scope.variables;
    for (const auto& definition : scope.definitions) names.push_back(definition.first);
    fail(unknown_name("name", parser.new_names[0], names));
  }
  if (!parser.unknown_function.empty()) {
    names.emplace_back("has_extension");
    for (const auto& function : database::detail::kFunctions) names.emplace_back(function.text);
    fail(unknown_name("function", parser.unknown_function, names));
  }
  if (!parser.error.empty()) fail(printable(parser.error));
  formula_ = std::move(parser.formula);
  for (const auto& node : formula_.nodes) {
    if (node.term.kind == Value::Kind::kText) text_value(value_text(node.term.bits));
  }
}

std::int64_t Expression::evaluate(Variables variables) const {
  const Value value = evaluate_number(variables);
  if (value.kind == Value::Kind::kWhole) return value.bits;
  if (value.real() != std::floor(value.real())) {
    fail(fmt::format("it comes to {}, which is not a whole number", value.real()));
  }
  const Value whole = database::detail::whole_of(value.real());
  if (whole.has_failed()) fail("a value overflows 62 bits");
  return whole.bits;
}

Expression::Value Expression::evaluate_number(Variables variables) const {
  const Value value = evaluate_any(variables);
  if (value.kind == Value::Kind::kText) fail("it comes to a text, not a number");
  return value;
}

Expression::Value Expression::evaluate_any(Variables variables) const {
  const Value value = formula_.evaluate(variables.data());
  if (value.is_known()) return value;
  if (value.kind == Value::Kind::kDivisionByZero) fail("division by zero");
  if (value.kind == Value::Kind::kTextInArithmetic)
    fail("a text can only be compared, with == or !=");
  fail("a value overflows 62 bits");
}

std::vector<std::size_t> Expression::variables_used() const {
  std::set<std::size_t> used;
  for (const auto& node : formula_.nodes) {
    if (node.operation == Operation::kVariable)
      used.insert(static_cast<std::size_t>(node.term.bits));
  }
  return {used.begin(), used.end()};
}

void Expression::fail(std::string_view cause) const {
  throw Error("{}: in \"{}\": {}", place_, printable(text_.substr(0, 100)), cause);
}

std::set<std::string> names_in(std::string_view text) {
  std::set<std::string> names;
  while (!text.empty()) {
    const std::string word(text.substr(0, word_length(text)));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    names.insert(word);
    if (word != "has_extension") continue;
    const std::string_view quoted = text.substr(text.find('\'') + 1, kMaxTextValue);
    names.insert(word + ' ' + std::string(quoted.substr(0, quoted.find('\''))));
  }
  return names;
}

}  // namespace hone
