#include "tuner/plan/program_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace hone {
namespace {

// The names that a source introduces, in whichever branch of its conditionals.
struct Introduced {
  std::set<std::string> macros;
  std::set<std::string> declarations;
  std::set<std::string> undefined;
  bool includes = false;
};

// Without comments, strings and line continuations.
std::string bare_code(std::string_view source) {
  std::string code;
  const auto skip_past = [&](std::string_view end) {
    const std::size_t found = source.find(end, end == "*/" ? 2 : 1);
    source.remove_prefix(found == std::string_view::npos ? source.size() : found + end.size());
  };
  while (!source.empty()) {
    if (source.starts_with("//")) {
      skip_past("\n");
      code += '\n';
    } else if (source.starts_with("/*") || source.starts_with('"')) {
      skip_past(source[0] == '"' ? "\"" : "*/");
      code += ' ';
    } else if (source.starts_with("\\\n")) {
      source.remove_prefix(2);
    } else {
      code += source[0];
      source.remove_prefix(1);
    }
  }
  return code;
}

// Takes a word or one other character off the front.
std::string take_token(std::string_view& code) {
  code = trim(code);
  constexpr std::string_view kWord =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::string token(code.substr(0, std::max<std::size_t>(1, code.find_first_not_of(kWord))));
  code.remove_prefix(token.size());
  return token;
}

Introduced scan(std::string_view source) {
  Introduced found;
  std::string previous;
  int depth = 0;
  for (const std::string& line : split(bare_code(source), '\n')) {
    std::string_view rest = line;
    std::string token = take_token(rest);
    if (token == "#") {
      const std::string directive = take_token(rest);
      if (directive == "define") found.macros.insert(take_token(rest));
      if (directive == "undef") found.undefined.insert(take_token(rest));
      if (directive == "include") found.includes = true;
      continue;
    }
    for (; !token.empty(); previous = std::exchange(token, take_token(rest))) {
      const bool ends_name = token.find_first_of("(;=[{") == 0;
      const bool is_keyword = previous.starts_with('_') || previous == "struct" ||
                              previous == "union" || previous == "enum";
      if (depth == 0 && ends_name && is_identifier(previous) && !is_keyword) {
        found.declarations.insert(previous);
      }
      if (token.find_first_of("([{") == 0) ++depth;
      if (token.find_first_of(")]}") == 0) --depth;
    }
  }
  return found;
}

}  // namespace

std::string define_lines(const NamedValues& values) {
  std::string lines;
  for (const auto& [name, value] : values) lines += fmt::format("#define {} {}\n", name, value);
  return lines;
}

std::string variant_suffix(std::size_t index) {
  return fmt::format("_variant{}", index);
}

std::optional<std::string> shared_program(std::string_view preamble, std::string_view body,
                                          const std::vector<NamedValues>& variants) {
  const Introduced common = scan(preamble);
  const Introduced own = scan(body);
  const auto is_common = [&](const std::string& name) { return common.macros.contains(name); };
  if (own.includes || std::any_of(own.undefined.begin(), own.undefined.end(), is_common)) {
    return std::nullopt;
  }
  std::string program(preamble);
  for (std::size_t i = 0; i < variants.size(); ++i) {
    std::set<std::string> to_undo = own.macros;
    for (const auto& parameter : variants[i]) to_undo.insert(parameter.first);
    for (const std::string& name : own.declarations) {
      if (is_common(name) || !to_undo.insert(name).second) continue;
      program += fmt::format("#define {0} {0}{1}\n", name, variant_suffix(i));
    }
    program += fmt::format("{}{}\n", define_lines(variants[i]), body);
    for (const std::string& name : to_undo) {
      if (!is_common(name) || variants[i].contains(name))
        program += fmt::format("#undef {}\n", name);
    }
  }
  return program;
}

}  // namespace hone
