#include "tables/braces.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

bool is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == ':' || c == '-' || c == '*';
}

class BraceParser {
 public:
  BraceParser(std::string_view text, const std::string& origin) : text_(text), origin_(origin) {}

  std::vector<Definition> definitions() {
    std::vector<Definition> found;
    std::string name_space;
    std::size_t open = 0;
    skip_blanks();
    for (std::size_t statement = at_; !done();) {
      if (is_word_byte(text_[at_])) {
        if (word() == "namespace") name_space = word();
        continue;
      }
      if (take('(') || take(')') || take('&') || take(',')) continue;
      if (take('=')) {
        BraceItem value = item(0);
        const std::size_t end = at_ + 1;
        if (!take(';')) unexpected("';'");
        found.push_back({name_space, std::move(value), statement, end});
      } else if (take('{')) {
        ++open;
      } else if (open > 0 && take('}')) {
        --open;
      } else if (!take(';')) {
        unexpected("a table");
      }
      statement = at_;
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
    fail(fmt::format("expected {} before '{}'", wanted,
                     printable(trim(rest.substr(0, rest.find('\n'))))));
  }

  // Also comments and pre-processor lines.
  void skip_blanks() {
    while (!done()) {
      const char c = text_[at_];
      if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
        line_ += c == '\n';
        ++at_;
      } else if (c == '#' || (c == '/' && text_.substr(at_, 2) == "//")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (c == '/' && text_.substr(at_, 2) == "/*") {
        const std::size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) fail("the comment never ends");
        for (; at_ < end + 2; ++at_) line_ += text_[at_] == '\n';
      } else {
        return;
      }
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
      if (read.text.empty()) unexpected("a value");
      const bool is_number = read.text[0] <= '9';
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
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<Definition> parse_definitions(std::string_view text, const std::string& origin) {
  return BraceParser(text, origin).definitions();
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
  const auto value =
      item.kind == BraceItem::Kind::kNumber ? parse_integer(item.text) : std::nullopt;
  // A compiler would read 010 as eight.
  if (!value || std::to_string(*value) != item.text) {
    fail(item, "expected a decimal number of at most 63 bits");
  }
  return *value;
}

std::vector<std::int64_t> BraceReader::numbers(const BraceItem& item) const {
  std::vector<std::int64_t> values;
  values.reserve(item.items.size());
  for (const BraceItem& value : list(item)) values.push_back(number(value));
  return values;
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
