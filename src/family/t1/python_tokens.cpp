#include "family/t1/python_tokens.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/expression.hpp"

namespace hone {
namespace {

constexpr std::size_t kMaxPythonLength = 65536;
constexpr std::size_t kMaxPythonSteps = 1'000'000;

bool starts_number(std::string_view text) {
  return text.substr(text.starts_with('.') ? 1 : 0, 1).find_first_of("0123456789") == 0;
}

}  // namespace

bool is_python_literal(std::string_view token) {
  return token.starts_with('\'') || starts_number(token);
}

PythonTokens::PythonTokens(std::string_view text, std::string place)
    : text_(text.substr(0, 100)), place_(std::move(place)) {
  if (text.size() > kMaxPythonLength) {
    fail(fmt::format("longer than the limit of {} characters", kMaxPythonLength));
  }
  while (!(text = trim(text)).empty()) tokens_.push_back(read_token(text));
  tokens_.emplace_back();
}

std::string PythonTokens::read_token(std::string_view& rest) const {
  const auto cut = [&](std::size_t length) {
    return std::string(std::exchange(rest, rest.substr(length)).substr(0, length));
  };
  if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t end = rest.find(rest[0], 1);
    if (end == std::string_view::npos) fail("a quotation mark is not closed");
    const std::string text = cut(end + 1).substr(1, end - 1);
    if (text.find_first_of("'\\") != std::string::npos)
      fail("a text with ' or \\ in it is not supported");
    return '\'' + text + '\'';
  }
  const bool is_number = starts_number(rest);
  std::size_t length = 0;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool is_sign = (c == '-' || c == '+') && length > 0 && (rest[length - 1] | ' ') == 'e';
    const bool is_in_number = is_number && (c == '.' || is_sign);
    if (word_length(rest.substr(length, 1)) == 0 && !is_in_number) break;
  }
  if (is_number) {
    std::string number = cut(length);
    std::erase(number, '_');
    return number.starts_with('.') ? '0' + number : number;
  }
  for (const std::string_view pair : {"**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (rest.starts_with(pair)) length = 2;
  }
  return cut(std::max<std::size_t>(length, 1));
}

const std::string& PythonTokens::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

std::string PythonTokens::take() {
  spend(1);
  std::string token = peek();
  ++position_;
  return token;
}

bool PythonTokens::accept(std::string_view token) {
  if (peek() != token) return false;
  take();
  return true;
}

void PythonTokens::require(std::string_view token) {
  if (!accept(token)) expected(token.empty() ? "an operator" : fmt::format("'{}'", token));
}

std::optional<std::size_t> PythonTokens::find_in_brackets(std::string_view token) {
  int depth = 0;
  for (std::size_t i = position_; i < tokens_.size() && depth >= 0; ++i) {
    spend(1);
    if (depth == 0 && tokens_[i] == token) return i;
    if (tokens_[i].find_first_of("([{") == 0) ++depth;
    if (tokens_[i].find_first_of(")]}") == 0) --depth;
  }
  return std::nullopt;
}

void PythonTokens::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > kMaxPythonSteps)
    fail(fmt::format("it takes over the limit of {} steps", kMaxPythonSteps));
}

PythonTokens::Nesting::Nesting(PythonTokens& tokens) : tokens_(tokens) {
  if (++tokens.depth_ > kMaxExpressionDepth) {
    tokens.fail(fmt::format("nested deeper than the limit of {} levels", kMaxExpressionDepth));
  }
}

void PythonTokens::expected(std::string_view what) const {
  if (peek().empty()) fail(fmt::format("expected {} at the end", what));
  fail(fmt::format("expected {}, and '{}' is not supported there", what,
                   printable(peek().substr(0, 20))));
}

void PythonTokens::fail(std::string_view cause) const {
  throw Error("{}: in \"{}\": {}", place_, printable(text_), cause);
}

}  // namespace hone
