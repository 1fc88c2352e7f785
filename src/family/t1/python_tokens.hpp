#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// Whether a token is a number or a quoted text.
bool is_python_literal(std::string_view token);

// A Python expression as tokens, with literals spelt as an Expression spells them. It bounds the
// work of reading them, which a comprehension does many times over. The last token is empty.
class PythonTokens {
 public:
  PythonTokens(std::string_view text, std::string place);

  const std::string& peek(std::size_t ahead = 0) const;
  std::string take();
  bool accept(std::string_view token);
  void require(std::string_view token);

  std::size_t position() const { return position_; }
  void seek(std::size_t position) { position_ = position; }
  // The next such token of the present brackets, their closing one included, not of inner ones.
  std::optional<std::size_t> find_in_brackets(std::string_view token);

  void spend(std::size_t steps);
  // One more level of nesting, for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(PythonTokens& tokens);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --tokens_.depth_; }

   private:
    PythonTokens& tokens_;
  };

  [[noreturn]] void expected(std::string_view what) const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string read_token(std::string_view& rest) const;

  std::string text_;
  std::string place_;
  std::vector<std::string> tokens_;
  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace hone
