#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The little of C++ that database headers are written in: brace lists of numbers, names and
// strings.
namespace hone {

inline constexpr std::size_t kMaxBraceDepth = 16;
inline constexpr std::size_t kMaxBraceItems = 2'000'000;

struct BraceItem {
  enum class Kind { kWord, kNumber, kText, kList };

  Kind kind = Kind::kList;
  std::uint32_t line = 0;
  std::string text;  // as written, a string's bytes, or the type before a list
  // Of a list, or the pieces of a string that is written as several.
  std::vector<BraceItem> items;
};

// `... name = { ... };`
struct Definition {
  std::string name_space;  // the innermost, as written
  std::string name;
  BraceItem value;
  std::size_t begin = 0;  // the offsets of its first byte and of the one after its semicolon
  std::size_t end = 0;
};

// Errors name `origin` and the line. `comments` also gets what is there for the pre-processor.
std::vector<Definition> parse_definitions(std::string_view text, const std::string& origin,
                                          std::vector<std::string_view>& comments);

// Takes items apart, throwing an Error with the file and line where one is not as asked.
class BraceReader {
 public:
  explicit BraceReader(std::string origin) : origin_(std::move(origin)) {}

  const std::vector<BraceItem>& list(const BraceItem& item) const;
  const std::vector<BraceItem>& list(const BraceItem& item, std::size_t least, std::size_t most,
                                     std::string_view what) const;
  const std::string& text(const BraceItem& item) const;
  const std::string& identifier(const BraceItem& item) const;
  // A whole number in any of C++'s forms, or sums, products and shifts of such.
  std::int64_t number(const BraceItem& item) const;
  [[noreturn]] void fail(const BraceItem& item, std::string_view cause) const;

 private:
  std::string origin_;
};

// A string literal that every compiler reads back as exactly these bytes.
std::string string_literal(std::string_view bytes);

}  // namespace hone
