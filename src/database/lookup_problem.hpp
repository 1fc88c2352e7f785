// Whether a row suits a problem and a device's limits, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_PROBLEM_HPP
#define HONE_DATABASE_LOOKUP_PROBLEM_HPP

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lookup_table.hpp"

namespace hone::database {
inline namespace v3 {

// What the row is wanted for. Whatever is left out does not restrict it.
struct Request {
  Sizes sizes = {};  // those that are missing have their defaults
  std::optional<std::int64_t> max_work_group = {};
  std::optional<std::int64_t> local_memory = {};  // bytes
  std::optional<std::string> extensions = {};     // CL_DEVICE_EXTENSIONS
  Sizes borrowed = {};                            // other families' parameters
};

namespace detail {

// Nothing stands for what a formula cannot tell, such as another family's parameter.
using Number = std::optional<std::int64_t>;

inline Number number_in(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? Number(value) : Number();
}

// From "k=64 m=4096".
inline Sizes sizes_in(std::string_view text) {
  Sizes sizes;
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find(' '));
    const std::size_t sign = pair.find('=');
    sizes[std::string(pair.substr(0, sign))] = number_in(pair.substr(sign + 1)).value_or(0);
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
  }
  return sizes;
}

inline Number operate(std::string_view operation, std::int64_t a, std::int64_t b) {
  if (operation == "==") return a == b;
  if (operation == "!=") return a != b;
  if (operation == "<") return a < b;
  if (operation == "<=") return a <= b;
  if (operation == ">") return a > b;
  if (operation == ">=") return a >= b;
  if (operation == "&&") return a != 0 && b != 0;
  if (operation == "||") return a != 0 || b != 0;
  if (operation == "min") return std::min(a, b);
  if (operation == "max") return std::max(a, b);
  const auto fits = [](double value) { return std::abs(value) < 0x1p61; };
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  if (!fits(x) || !fits(y)) return {};
  if (operation == "+") return a + b;
  if (operation == "-") return a - b;
  if (operation == "*") return fits(x * y) ? Number(a * b) : Number();
  if (b == 0) return {};
  if (operation == "/") return a / b;
  if (operation == "%") return a % b;
  const std::int64_t floor = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  if (operation == "floor_div") return floor;
  if (operation == "floor_mod") return a - floor * b;
  const std::int64_t ceiling = floor + (a % b != 0 ? 1 : 0);
  if (operation == "ceil_div") return ceiling;
  return operation == "round_up" ? Number(ceiling * b) : Number();
}

// Consumes one term: a number, a name, or an operation and its operands in parentheses.
inline Number take_term(std::string_view& rest, const Sizes& variables, int depth) {
  constexpr int kDeepest = 500;
  const bool is_operation = !rest.empty() && rest[0] == '(';
  if (is_operation) rest.remove_prefix(1);
  const std::string_view word = rest.substr(0, rest.find_first_of(" )"));
  rest.remove_prefix(word.size());
  if (!is_operation) {
    const auto variable = variables.find(std::string(word));
    return variable != variables.end() ? variable->second : number_in(word);
  }
  if (depth == kDeepest) rest = {};
  Number operands[3];
  for (Number& operand : operands) {
    if (rest.empty() || rest[0] != ' ') break;
    rest.remove_prefix(1);
    operand = take_term(rest, variables, depth + 1);
  }
  if (rest.empty()) return {};
  rest.remove_prefix(1);
  const auto& [a, b, c] = operands;
  if (word == "?") return !a ? a : (*a != 0 ? b : c);
  if (word == "&&" && (a == 0 || b == 0)) return 0;
  if (word == "||" && (a.value_or(0) != 0 || b.value_or(0) != 0)) return 1;
  return a && b ? operate(word, *a, *b) : Number();
}

inline Number evaluate(std::string_view formula, const Sizes& variables) {
  return take_term(formula, variables, 0);
}

inline Sizes with_defaults(const Requirements& requirements, Sizes sizes) {
  for (const auto& [name, formula] : requirements.defaults) {
    if (const Number value = evaluate(formula, sizes)) sizes.emplace(name, *value);
  }
  return sizes;
}

inline const Spelled* spelling_of(const Table& table, std::int64_t value) {
  for (const Spelled& spelled : table.details.spellings) {
    if (static_cast<std::int64_t>(spelled) == value) return &spelled;
  }
  return nullptr;
}

// The sizes and the row's parameters, as formulas see them. A fraction is left unknown.
inline Sizes with_parameters(const Table& table, const Values& values, Sizes variables) {
  for (std::size_t i = 0; i < table.parameter_names.size(); ++i) {
    const Spelled* spelled = spelling_of(table, values.at(i));
    if (spelled == nullptr || spelled->is_text) {
      variables[table.parameter_names[i]] = values[i];
    } else if (spelled->spelling == "true" || spelled->spelling == "false") {
      variables[table.parameter_names[i]] = spelled->spelling == "true" ? 1 : 0;
    }
  }
  return variables;
}

// Whether nothing is known against the row. `sizes` are the request's with their defaults.
inline bool suits(const Table& table, const Values& values, const Request& request,
                  const Sizes& sizes) {
  const Requirements& needs = table.details.requirements;
  const Sizes variables = with_parameters(table, values, sizes);
  const auto exceeds = [&](const std::string& formula, const Number& limit) {
    return limit && evaluate(formula, variables).value_or(0) > *limit;
  };
  const auto is_broken = [&](const std::string& formula) {
    return !request.sizes.empty() && evaluate(formula, variables) == 0;
  };
  return !exceeds(needs.work_group, request.max_work_group) &&
         !exceeds(needs.local_memory, request.local_memory) &&
         std::none_of(needs.constraints.begin(), needs.constraints.end(), is_broken);
}

// The sum of squared doublings between the sizes that both have. A size that is 0 in just one is a
// flag, such as a transposition, and counts like five doublings.
inline double distance(const Sizes& a, const Sizes& b) {
  double sum = 0;
  for (const auto& [name, size] : a) {
    const auto other = b.find(name);
    if (other == b.end() || other->second == size) continue;
    const double doublings =
        size > 0 && other->second > 0
            ? std::log2(static_cast<double>(size) / static_cast<double>(other->second))
            : 5;
    sum += doublings * doublings;
  }
  return sum;
}

}  // namespace detail
}  // namespace v3
}  // namespace hone::database

#endif
