#include "tables/comments.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace hone {
namespace {

// The names that stand before the values, or else the line's words, or else its braces.
std::string key_of(std::string_view line) {
  std::vector<std::string> pieces = split(lower_case(line), '"');
  // Without the word that starts a line of ours, as older headers lack it.
  const bool has_word =
      pieces.size() > 4 && trim(pieces[0]) == "{" && line.find(pieces[1]) == pieces[0].size() + 1;
  std::string key;
  for (std::size_t i = has_word && !pieces[3].empty() ? 3 : 1; i + 1 < pieces.size(); i += 2) {
    key += pieces[i];
    if (pieces[i + 1].find('{') != std::string::npos) break;
  }
  if (pieces.size() < 3) std::erase_if(key = pieces[0], [](char c) { return c < 'a' || c == '{'; });
  std::erase(key, ' ');
  if (key.find_first_not_of('}') != std::string::npos) std::erase(key, '}');
  return key;
}

}  // namespace

std::vector<CommentedLine> commented_lines(std::string_view text,
                                           const std::vector<std::string_view>& comments) {
  if (comments.empty()) return {};
  std::vector<CommentedLine> lines(1);
  std::string code;
  auto comment = comments.begin();
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (comment != comments.end() && comment->data() == text.data() + at) {
      if (trim(code).empty()) lines.back().above += code + std::string(*comment) + '\n';
      if (!trim(code).empty()) lines.back().after += ' ' + std::string(*comment);
      at += comment++->size() - 1;
    } else if (at < text.size() && text[at] != '\n') {
      code += text[at];
    } else {
      lines.back().key = key_of(code);
      if (!trim(code).empty()) lines.emplace_back();
      code.clear();
    }
  }
  lines.back().key = "\n";
  return lines;
}

std::string with_comments(const std::string& text, const std::vector<CommentedLine>& old_lines) {
  if (old_lines.empty()) return text;
  std::vector<std::string> lines = split(text, '\n');
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!trim(lines[i]).empty()) places[key_of(lines[i])].push_back(i);
  }
  std::map<std::string, std::size_t> old_count;
  for (const CommentedLine& line : old_lines) ++old_count[line.key];
  std::map<std::string, std::size_t> old_left = old_count;
  std::vector<std::string> above(lines.size());
  std::string homeless;
  std::size_t next = 0;
  for (const CommentedLine& line : old_lines) {
    const std::vector<std::size_t>& same = places[line.key];
    auto place = std::ranges::lower_bound(same, next);
    const bool is_next = place != same.end() && *place == next;
    // Further on, it is taken to be this line only if there are enough left for its namesakes.
    const bool is_kept =
        is_next || static_cast<std::size_t>(same.end() - place) >= old_left[line.key];
    --old_left[line.key];
    // A row may have been sorted into an earlier place, but #if and #endif must keep their order.
    const bool has_moved = !is_kept && same.size() == 1 && old_count[line.key] == 1 &&
                           line.above.find('#') == std::string::npos;
    if (!is_kept && !has_moved) {
      homeless += line.above + (line.after.empty() ? "" : line.after + '\n');
      continue;
    }
    const std::size_t at = has_moved ? same[0] : *place;
    above[at] += (has_moved ? "" : std::exchange(homeless, {})) + line.above;
    lines[at] += line.after;
    next = std::max(next, at + 1);
  }
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i].insert(0, above[i]);
  return join(lines, "\n") + homeless;
}

}  // namespace hone
