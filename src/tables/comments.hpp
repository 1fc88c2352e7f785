#pragma once

#include <string>
#include <string_view>
#include <vector>

// Carries what a person wrote in a header over to the text that replaces it.
namespace hone {

struct CommentedLine {
  std::string key;    // what tells the line from others, whatever its values and spacing
  std::string above;  // whole lines: comments, and those of the pre-processor
  std::string after;
};

// The lines of code in `text`, or none if there are no `comments`. Those are views of it, in order.
std::vector<CommentedLine> commented_lines(std::string_view text,
                                           const std::vector<std::string_view>& comments);

// Each comment stands by its line, or by the next one if that line is gone.
std::string with_comments(const std::string& text, const std::vector<CommentedLine>& old_lines);

}  // namespace hone
