#include "family/program_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace hone {
namespace {

struct KernelBody {
  std::string name;
  std::size_t begin = 0;  // zero until its brace is seen
  std::size_t end = 0;
};

// The names that a source introduces, in whichever branch of its conditionals.
struct Introduced {
  std::set<std::string> macros;
  std::set<std::string> declarations;
  std::set<std::string> undefined;
  std::set<std::string> mentioned;  // anywhere but at the top level
  std::vector<KernelBody> kernels;  // those whose body can go without affecting the rest
  bool includes = false;
};

// Of the string or character at the front. One that is never closed ends with its line.
std::size_t literal_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\n') return at;
  }
  return text.size();
}

// Takes a word or one other character off the front.
std::string take_token(std::string_view& code) {
  code.remove_prefix(std::min(code.find_first_not_of(" \t\r"), code.size()));
  std::string token(code.substr(0, std::max<std::size_t>(1, word_length(code))));
  code.remove_prefix(token.size());
  return token;
}

// Of those that can stand where a declared name does. Helpers' names often begin with one
// underscore.
bool is_keyword(const std::string& word) {
  constexpr std::string_view kKeywords[] = {"_Alignas", "_Atomic", "_Pragma", "_Static_assert",
                                            "enum",     "struct",  "union"};
  return word.starts_with("__") || std::ranges::count(kKeywords, word) > 0;
}

// Follows a source token by token. It knows no grammar beyond brackets, which is enough for the top
// level of OpenCL C.
class Scanner {
 public:
  Introduced scan(std::string_view source) {
    const std::string code = bare_code(source);
    for (std::size_t start = 0, end = 0; start < code.size(); start = end + 1) {
      end = std::min(code.find('\n', start), code.size());
      std::string_view rest = std::string_view(code).substr(start, end - start);
      if (trim(rest).starts_with('#')) {
        take_token(rest);
        directive(rest);
        continue;
      }
      for (std::string token; !(token = take_token(rest)).empty(); previous_ = token) {
        word(token, static_cast<std::size_t>(rest.data() - code.data()));
      }
    }
    // Brackets that balance only within each branch of a conditional have misled us.
    if (depth_ != 0) found_.kernels.clear();
    return found_;
  }

 private:
  void directive(std::string_view rest) {
    const std::string name = take_token(rest);
    const std::string subject = take_token(rest);
    if (name == "define") found_.macros.insert(subject);
    if (name == "undef") found_.undefined.insert(subject);
    if (name == "include") found_.includes = true;
    if (name.starts_with("if")) ++conditionals_;
    const bool leaves_body = (name == "endif" || name.starts_with("el")) && conditionals_ == 0;
    if (name == "endif") --conditionals_;
    if (depth_ > 0 && (leaves_body || name == "define" || name == "undef" || name == "include" ||
                       name == "line")) {
      kernel_.reset();
    }
    for (std::string token; !(token = take_token(rest)).empty();) found_.mentioned.insert(token);
  }

  void word(const std::string& token, std::size_t end) {
    if (depth_ > 0 && is_identifier(token)) found_.mentioned.insert(token);
    if (depth_ == 0) top_level_word(token, end);
    if (token.find_first_of("([{") == 0) ++depth_;
    if (token.find_first_of(")]}") == 0) --depth_;
    if (depth_ == 0 && (token == "}" || token == ";")) {
      if (kernel_ && kernel_->begin > 0 && token == "}" && conditionals_ == 0) {
        found_.kernels.push_back({kernel_->name, kernel_->begin, end - 1});
      }
      kernel_.reset();
    }
  }

  void top_level_word(const std::string& token, std::size_t end) {
    if (token.find_first_of("(;=[{") == 0 && is_identifier(previous_) && !is_keyword(previous_)) {
      found_.declarations.insert(previous_);
      if (kernel_) kernel_->name = previous_;
    }
    if (token == "__kernel" || token == "kernel") kernel_.emplace();
    if (token == "{" && kernel_) {
      kernel_->begin = end;
      conditionals_ = 0;
    }
  }

  Introduced found_;
  std::string previous_;
  int depth_ = 0;
  int conditionals_ = 0;  // open since the start of the kernel's body
  std::optional<KernelBody> kernel_;
};

}  // namespace

std::string bare_code(std::string_view source) {
  std::string code(source);
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    const auto through = [&](std::string_view end, std::size_t from) {
      return std::min(rest.find(end, from), rest.size()) + end.size();
    };
    std::size_t length = 0;
    if (rest.starts_with("//")) length = through("\n", 2) - 1;
    if (rest.starts_with("/*")) length = through("*/", 2);
    if (rest.starts_with('"') || rest.starts_with('\'')) length = literal_length(rest);
    if (rest.starts_with("\\\n")) length = 2;
    length = std::min(length, rest.size());
    code.replace(at, length, length, ' ');
    at += std::max<std::size_t>(length, 1);
  }
  return code;
}

std::vector<std::string> split_options(std::string_view options) {
  std::vector<std::string> found;
  while (!(options = trim(options)).empty()) {
    std::size_t end = 0;
    while (end < options.size() && !trim(options.substr(end, 1)).empty())
      end += options[end] == '"' ? literal_length(options.substr(end)) : 1 + (options[end] == '\\');
    const bool continues = !found.empty() && (found.back() == "-D" || found.back() == "-I");
    (continues ? found.back() += ' ' : found.emplace_back()) += options.substr(0, end);
    options.remove_prefix(std::min(end, options.size()));
  }
  return found;
}

std::optional<std::string> option_value(std::string_view option, std::string_view flag) {
  if (!option.starts_with(flag)) return std::nullopt;
  std::string value(trim(option.substr(flag.size())));
  std::erase(value, '"');
  for (std::size_t at = 0; (at = value.find("\\ ", at)) != std::string::npos;) value.erase(at, 1);
  return value;
}

std::string define_lines(const NamedValues& values) {
  std::string lines;
  for (const auto& [name, value] : values)
    lines += fmt::format("#define {} {}\n", name, value_text(value));
  return lines;
}

std::string with_only_kernels(std::string_view source, const std::set<std::string>& wanted) {
  const Introduced found = Scanner().scan(source);
  // Otherwise macros make the names, and any kernel might be a wanted one.
  const bool knows_names = std::ranges::includes(found.declarations, wanted);
  std::string kept;
  std::size_t from = 0;
  for (const KernelBody& kernel : found.kernels) {
    if (!knows_names || wanted.contains(kernel.name) || found.mentioned.contains(kernel.name))
      continue;
    kept += source.substr(from, kernel.begin - from);
    // Its lines stay, for the compiler's messages.
    const auto lines =
        std::ranges::count(source.substr(kernel.begin, kernel.end - kernel.begin), '\n');
    kept.append(static_cast<std::size_t>(lines), '\n');
    from = kernel.end;
  }
  return kept.append(source.substr(from));
}

std::string variant_suffix(std::size_t index) {
  return fmt::format("{}{}", kVariantMark, index);
}

std::optional<std::string> shared_program(std::string_view preamble, std::string_view body,
                                          const std::vector<NamedValues>& variants) {
  const Introduced common = Scanner().scan(preamble);
  const Introduced own = Scanner().scan(body);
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
