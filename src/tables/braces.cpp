#include "tables/braces.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/values.hpp"
#include "database/lookup_formula.hpp"

namespace hone {
namespace {

bool is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == ':';
}

class BraceParser {
 public:
  BraceParser(std::string_view text, const std::string& origin,
              std::vector<std::string_view>& comments)
      : text_(text), origin_(origin), comments_(comments) {}

  std::vector<Definition> definitions() {
    std::vector<Definition> found;
    std::string name_space;
    std::string_view last;
    std::size_t open = 0;
    bool is_entry = false;
    skip_blanks();
    for (std::size_t statement = at_; !done();) {
      if (is_word_byte(text_[at_])) {
        last = word();
        is_entry = is_entry || last.ends_with("DatabaseEntry");
        if (last == "namespace") name_space = word();
        continue;
      }
      if (take('(') || take(')') || take('&') || take(',') || take('[') || take(']')) continue;
      if (take('=') || (is_entry && next_is('{'))) {
        BraceItem value = item(0);
        found.push_back({name_space, std::string(last), std::move(value), statement, at_ + 1});
        if (!take(';')) unexpected("';'");
      } else if (take('{')) {
        ++open;
      } else if (open > 0 && take('}')) {
        --open;
      } else if (!take(';')) {
        unexpected("a table");
      }
      statement = at_;
      is_entry = false;
    }
    if (open > 0) unexpected("'}'");
    if (found.empty()) fail("the file holds no table");
    return found;
  }

 private:
  bool done() const { return at_ >= text_.size(); }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error("{}:{}: {}", origin_, line_, cause);
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (done()) fail(fmt::format("the file ends where {} should follow", wanted));
    const std::string_view rest = text_.substr(at_, 20);
    if (rest.starts_with("<<<<<<<")) fail("the file has a merge conflict");
    fail(fmt::format("expected {} before '{}'", wanted,
                     printable(trim(rest.substr(0, rest.find('\n'))))));
  }

  std::string_view rest_of_line() const { return text_.substr(at_, text_.find('\n', at_) - at_); }

  void skip_to(std::size_t end) {
    for (; at_ < std::min(end, text_.size()); ++at_) line_ += text_[at_] == '\n';
  }

  // Only `#if 0` and `#if 1` are decided. Of any other condition, the first branch counts.
  void skip_directive() {
    for (std::size_t depth = 0; !done();) {
      std::string line(trim(rest_of_line()));
      line.resize(std::min(line.size(), line.find('/')));
      std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
      const bool is_else = line.starts_with("#el");
      if (depth == 0 ? line == "#if0" || is_else : line.starts_with("#if")) {
        ++depth;
      } else if (depth > 0 && (line == "#endif" || (is_else && depth == 1))) {
        --depth;
      }
      skip_to(at_ + rest_of_line().size() + 1);
      if (depth == 0) return;
    }
  }

  // Also comments and lines for the pre-processor.
  void skip_blanks() {
    while (!done()) {
      if (std::string_view(" \n\t\r\f\v").find(text_[at_]) != std::string_view::npos) {
        skip_to(at_ + 1);
        continue;
      }
      const std::size_t start = at_;
      if (next_is('#')) {
        skip_directive();
      } else if (text_.substr(at_, 2) == "//") {
        at_ += rest_of_line().size();
      } else if (text_.substr(at_, 2) == "/*") {
        const std::size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) fail("the comment never ends");
        skip_to(end + 2);
      } else {
        return;
      }
      comments_.emplace_back(trim(text_.substr(start, at_ - start)));
    }
  }

  bool next_is(char c) const { return !done() && text_[at_] == c; }

  bool take(char c) {
    if (!next_is(c)) return false;
    ++at_;
    skip_blanks();
    return true;
  }

  std::string_view word() {
    const std::size_t start = at_;
    while (!done() && is_word_byte(text_[at_])) ++at_;
    const std::string_view found = text_.substr(start, at_ - start);
    skip_blanks();
    return found;
  }

  char escaped() {
    constexpr std::string_view kLetters = "abfnrtv\\\"'?";
    constexpr std::string_view kBytes = "\a\b\f\n\r\t\v\\\"'?";
    if (const std::size_t known = kLetters.find(text_[at_]); known != std::string_view::npos) {
      ++at_;
      return kBytes[known];
    }
    const bool is_hex = text_[at_] == 'x';
    const std::string_view digits = is_hex ? text_.substr(at_ + 1) : text_.substr(at_, 3);
    unsigned char byte = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, is_hex ? 16 : 8);
    if (error != std::errc()) fail("the string has an escape that is not one byte");
    at_ = static_cast<std::size_t>(end - text_.data());
    return static_cast<char>(byte);
  }

  BraceItem start(BraceItem::Kind kind) {
    if (++count_ > kMaxBraceItems) {
      fail(fmt::format("more than the limit of {} values", kMaxBraceItems));
    }
    return {kind, line_, {}, {}};
  }

  BraceItem piece() {
    BraceItem read = start(BraceItem::Kind::kText);
    for (++at_; !take('"');) {
      if (done() || next_is('\n')) fail("the string never ends");
      const char c = text_[at_++];
      read.text += c == '\\' && !done() ? escaped() : c;
    }
    return read;
  }

  BraceItem string() {
    BraceItem whole = piece();
    if (next_is('"')) whole.items.push_back(BraceItem(whole));
    while (next_is('"')) whole.text += whole.items.emplace_back(piece()).text;
    return whole;
  }

  BraceItem item(std::size_t depth) {
    if (next_is('"')) return string();
    BraceItem read = start(BraceItem::Kind::kList);
    read.text = word();
    if (!next_is('{')) {
      const bool is_number = read.text.empty() || read.text[0] <= '9';
      while (is_number && !done() && text_.substr(at_, 3) != "<<<" &&
             std::string_view("+-*/()<'").find(text_[at_]) != std::string_view::npos) {
        read.text += text_[at_];
        take(text_[at_]);
        read.text += word();
      }
      if (read.text.empty()) unexpected("a value");
      read.kind = is_number ? BraceItem::Kind::kNumber : BraceItem::Kind::kWord;
      return read;
    }
    if (depth == kMaxBraceDepth) {
      fail(fmt::format("nested deeper than the limit of {} levels", kMaxBraceDepth));
    }
    take('{');
    while (!take('}')) {
      read.items.push_back(item(depth + 1));
      if (!next_is('}') && !take(',')) unexpected("',' or '}'");
    }
    return read;
  }

  std::string_view text_;
  const std::string& origin_;
  std::vector<std::string_view>& comments_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  std::size_t count_ = 0;
};

std::optional<std::int64_t> literal_value(std::string text) {
  std::erase(text, '\'');
  text = lower_case(text);
  text.erase(text.find_last_not_of("ulz") + 1);
  const int base = text.starts_with("0x")   ? 16
                   : text.starts_with("0b") ? 2
                   : text.starts_with('0')  ? 8
                                            : 10;
  const char* last = text.data() + text.size();
  std::int64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (base == 16 || base == 2 ? 2 : 0), last, value, base);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

// Splits at the operator that binds least, and among equals at the last.
std::optional<std::int64_t> constant_value(std::string_view text) {
  for (const std::string_view operators : {"<", "+-", "*/"}) {
    int depth = 0;
    for (std::size_t i = text.size(); i-- > 1;) {
      depth += (text[i] == ')') - (text[i] == '(');
      if (depth != 0 || operators.find(text[i]) == std::string_view::npos) continue;
      const bool is_shift = text[i] == '<';
      const auto a = constant_value(text.substr(0, is_shift ? i - 1 : i));
      const auto b = constant_value(text.substr(i + 1));
      if (!a || !b || (is_shift && (text[i - 1] != '<' || *b < 0 || *b > 60))) return std::nullopt;
      using enum database::detail::Operation;
      const auto operation = text[i] == '+'   ? kAdd
                             : text[i] == '-' ? kSubtract
                             : text[i] == '/' ? kDivide
                                              : kMultiply;
      const auto value =
          database::detail::operate(operation, {*a}, {is_shift ? std::int64_t{1} << *b : *b});
      return value.is_known() ? std::optional(value.bits) : std::nullopt;
    }
  }
  if (text.starts_with('(') && text.ends_with(')'))
    return constant_value(text.substr(1, text.size() - 2));
  if (!text.starts_with('-') && !text.starts_with('+')) return literal_value(std::string(text));
  const auto magnitude = constant_value(text.substr(1));
  return magnitude && text[0] == '-' ? -*magnitude : magnitude;
}

}  // namespace

std::vector<Definition> parse_definitions(std::string_view text, const std::string& origin,
                                          std::vector<std::string_view>& comments) {
  return BraceParser(text, origin, comments).definitions();
}

const std::vector<BraceItem>& BraceReader::list(const BraceItem& item) const {
  if (item.kind != BraceItem::Kind::kList) fail(item, "expected a list in braces");
  return item.items;
}

const std::vector<BraceItem>& BraceReader::list(const BraceItem& item, std::size_t least,
                                                std::size_t most, std::string_view what) const {
  if (item.kind != BraceItem::Kind::kList || item.items.size() < least ||
      item.items.size() > most) {
    fail(item, fmt::format("expected {} in braces", what));
  }
  return item.items;
}

const std::string& BraceReader::text(const BraceItem& item) const {
  if (item.kind != BraceItem::Kind::kText) fail(item, "expected a string");
  return item.text;
}

const std::string& BraceReader::identifier(const BraceItem& item) const {
  if (!is_identifier(text(item))) fail(item, "expected a name of letters, digits and underscores");
  return item.text;
}

std::int64_t BraceReader::number(const BraceItem& item) const {
  constexpr std::size_t kLongest = 100;
  const bool is_number = item.kind == BraceItem::Kind::kNumber && item.text.size() <= kLongest;
  const auto value = is_number ? constant_value(item.text) : std::nullopt;
  if (!value || *value >= kFirstCode) fail(item, "expected a whole number of at most 61 bits");
  return *value;
}

void BraceReader::fail(const BraceItem& item, std::string_view cause) const {
  throw Error("{}:{}: {}", origin_, item.line, cause);
}

std::string string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte > '~') {
      literal += fmt::format("\\{:03o}", byte);
      continue;
    }
    // Two question marks could start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += c;
  }
  return literal + '"';
}

}  // namespace hone
