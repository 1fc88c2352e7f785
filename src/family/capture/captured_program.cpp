#include "family/capture/captured_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "family/kernel_source.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

// A line, with those that a backslash or a comment joins to it.
struct SourceLine {
  std::string text;
  std::string code;                // without comments
  std::vector<std::string> words;  // of the code; a directive's # is joined to its name
};

std::vector<SourceLine> source_lines(const std::string& source) {
  std::vector<SourceLine> lines;
  std::size_t start = 0;
  for (const std::string& code : split(bare_code(source), '\n')) {
    SourceLine& line = lines.emplace_back();
    line.text = source.substr(start, code.size() + 1);
    start += line.text.size();
    line.code = trim(code);
    std::ranges::replace(line.code, '\t', ' ');
    if (line.code.starts_with('#')) line.code = '#' + std::string(trim(line.code.substr(1)));
    line.words = split(line.code, ' ');
    std::erase(line.words, "");
  }
  return lines;
}

// Such as 8, -1, 0x10u or 0.5f, under a name that a parameter may have.
bool is_numeric_define(const std::string& name, std::string_view value) {
  const std::size_t digit = value.find_first_not_of("-.");
  return is_identifier(name) && !is_reserved_name(name) && value.size() < 64 && digit < 3 &&
         value[digit] >= '0' && value[digit] <= '9' &&
         value.find_first_not_of("0123456789abcdefABCDEFxXuUlLpP.+-") == std::string_view::npos;
}

// Those that the source's first use of a name makes for certain, or as a default under #ifndef.
// `seen` has the names that options define.
NamedValues extract_from_source(std::string& source, std::set<std::string> seen) {
  constexpr std::size_t kMostDefines = 100;
  std::vector<SourceLine> lines = source_lines(source);
  const auto is = [&](std::size_t i, const char* directive, const std::string& name) {
    return i < lines.size() && lines[i].words.size() > 1 && lines[i].words[0] == directive &&
           lines[i].words[1] == name;
  };
  NamedValues defines;
  int depth = 0;
  for (std::size_t i = 0; i < lines.size() && defines.size() < kMostDefines; ++i) {
    const std::vector<std::string>& words = lines[i].words;
    const std::string name = words.size() > 1 ? words[1] : "";
    const std::size_t at = is(i, "#ifndef", name) ? i + 1 : i;
    // An include guard also has that form, but ends later.
    const bool is_alone = at == i || (at + 1 < lines.size() && lines[at + 1].code == "#endif");
    bool is_free = depth == 0 && is_alone && !seen.contains(name) && is(at, "#define", name) &&
                   lines[at].words.size() == 3 && is_numeric_define(name, lines[at].words[2]);
    for (std::size_t later = at + 1; is_free && later < lines.size(); ++later) {
      is_free = !is(later, "#undef", name) &&
                (!is(later, "#define", name) || is(later - 1, "#ifndef", name));
    }
    if (is_free) defines[name] = parse_value(lines[at].words[2]);
    if (is_free && at == i) lines[i].text = fmt::format("// {} is a parameter.\n", name);
    depth += lines[i].code.starts_with("#if") - lines[i].code.starts_with("#endif");
    seen.merge(names_in(lines[i].code));
  }
  source.clear();
  for (const SourceLine& line : lines) source += line.text;
  return defines;
}

}  // namespace

CapturedProgram self_contained(const CapturedProgram& program) {
  std::vector<std::filesystem::path> folders = {std::filesystem::current_path()};
  std::vector<std::string> options;
  for (const std::string& option : split_options(program.options)) {
    const auto folder = option_value(option, "-I");
    if (folder) folders.push_back(folders[0] / *folder);
    if (!folder) options.push_back(option);
  }
  const std::string source = with_includes(program.source, folders);
  // An include whose name comes from a macro is still the driver's to find.
  if (std::ranges::any_of(source_lines(source), [](const SourceLine& line) {
        return line.words.size() > 1 && line.words[0] == "#include" && line.words[1][0] != '<';
      })) {
    for (const std::filesystem::path& folder : folders) {
      const bool has_blank = folder.string().find(' ') != std::string::npos;
      options.push_back(fmt::format("-I {1}{0}{1}", folder.string(), has_blank ? "\"" : ""));
    }
  }
  return {source, join(options, " ")};
}

std::string with_typedefs_as_macros(const std::string& source) {
  std::string text;
  for (const SourceLine& line : source_lines(source)) {
    const bool is_typedef = line.code.starts_with("typedef ") && line.code.ends_with(';');
    std::vector<std::string> words = split(trim(line.code.substr(0, line.code.size() - 1)), ' ');
    std::erase(words, "");
    if (!is_typedef || words.size() < 3 || !std::ranges::all_of(words, is_identifier)) {
      text += line.text;
      continue;
    }
    text += fmt::format("#undef {0}\n#define {0} {1}\n", words.back(),
                        join({words.begin() + 1, words.end() - 1}, " "));
  }
  return text;
}

NamedValues extract_numeric_defines(CapturedProgram& program) {
  // Of two options for one name, the last counts.
  std::map<std::string, std::string> given;
  for (const std::string& option : split_options(program.options)) {
    if (const auto define = option_value(option, "-D"))
      given[define->substr(0, define->find('='))] = option;
  }
  // Hone defines this name for every family.
  std::string own_precision =
      names_in(program.source).contains("PRECISION") ? "#undef PRECISION\n" : "";
  std::set<std::string> names;
  for (const auto& entry : given) names.insert(entry.first);
  NamedValues defines = extract_from_source(program.source, std::move(names));
  std::vector<std::string> options;
  for (const std::string& option : split_options(program.options)) {
    const std::string define = option_value(option, "-D").value_or("");
    const std::string name = define.substr(0, define.find('='));
    const std::string value = name == define ? "" : define.substr(name.size() + 1);
    if (!name.empty() && given[name] != option) continue;
    if (name == "PRECISION") {
      own_precision =
          fmt::format("#undef PRECISION\n#define PRECISION {}\n", name == define ? "1" : value);
    } else if (is_numeric_define(name, value) && option.find('"') == std::string::npos) {
      defines[name] = parse_value(value);
    } else {
      options.push_back(option);
    }
  }
  program = {own_precision + program.source, join(options, " ")};
  return defines;
}

}  // namespace hone
