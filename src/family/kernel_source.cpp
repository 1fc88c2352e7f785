#include "family/kernel_source.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/embedded.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLineMarkEnd = " // for messages\n";
constexpr std::size_t kMaxIncludes = 1000;
constexpr std::size_t kMaxIncludeDepth = 64;

std::string embedded_source(const fs::path& path) {
  const std::string name = path.lexically_normal().generic_string();
  const auto file = embedded_files().find(name);
  if (file == embedded_files().end()) throw Error("there is no built-in file {}", printable(name));
  return std::string(file->second);
}

// Whether including it a second time does nothing.
bool has_guard(const std::string& code) {
  std::vector<std::string> lines = split(code, '\n');
  for (std::string& line : lines)
    std::erase_if(
        line, [](char c) { return std::string_view(" \t\r()").find(c) != std::string_view::npos; });
  std::erase(lines, "");
  if (std::ranges::count(lines, "#pragmaonce") > 0) return true;
  if (lines.size() < 3 || !(lines[0].starts_with("#ifndef") || lines[0].starts_with("#if!defined")))
    return false;
  if (!lines[1].starts_with("#define" + lines[0].substr(lines[0][3] == '!' ? 11 : 7))) return false;
  int depth = 0;
  for (const std::string& line : lines) {
    depth += (line.starts_with("#if") ? 1 : 0) - (line.starts_with("#endif") ? 1 : 0);
    if (depth == 0 || (depth == 1 && line.starts_with("#el"))) return &line == &lines.back();
  }
  return false;
}

// Writes included files into the text. Workers and applications then need no files, and the hash
// covers all that is compiled. Conditionals are left to the compiler.
class Includer {
 public:
  explicit Includer(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  std::string expand(const fs::path& file, const std::string& source) {
    add(file, source);
    return std::move(text_);
  }

 private:
  void add(const fs::path& file, const std::string& source) {
    if (++count_ > kMaxIncludes || open_.size() == kMaxIncludeDepth ||
        text_.size() > kMaxSourceBytes) {
      throw Error("{}: over the limit of {} includes, {} levels of them or {} MiB in all",
                  file.string(), kMaxIncludes, kMaxIncludeDepth, kMaxSourceBytes / kMebibyte);
    }
    open_.push_back(fs::weakly_canonical(file));
    const std::string code = bare_code(source);
    const bool is_guarded = has_guard(code);
    const std::size_t outer_depth = guarded_.size();
    if (is_guarded) guarded_.back().insert(open_.back());
    bool has_grown = false;
    bool is_once = false;
    mark(file, 1);
    for (std::size_t start = 0, end = 0, number = 1; start < source.size(); start = end) {
      end = std::min(code.find('\n', start), code.size() - 1) + 1;
      const std::string_view line = std::string_view(source).substr(start, end - start);
      number += static_cast<std::size_t>(std::ranges::count(line, '\n'));
      std::string_view directive = trim(std::string_view(code).substr(start, end - start));
      directive = directive.starts_with('#') ? trim(directive.substr(1)) : "";
      const std::size_t at = directive.empty() ? 0 : code.find('#', start) - start;
      follow_branches(directive, is_guarded && !is_once && guarded_.size() == outer_depth + 1);
      const auto included =
          directive.starts_with("include") ? find(line.substr(at), file) : std::nullopt;
      if (included) {
        // A file that includes itself has a guard, so the second time it is empty.
        const fs::path path = fs::weakly_canonical(*included);
        const auto has_it = [&](const std::set<fs::path>& files) { return files.contains(path); };
        if (std::ranges::count(open_, path) == 0 && std::ranges::none_of(guarded_, has_it))
          add(*included, read_text(*included, kMaxSourceBytes));
        text_ += '\n';
        has_grown = true;
      } else if (open_.size() > 1 && !is_once && directive.starts_with("pragma") &&
                 trim(directive.substr(6)) == "once") {
        text_ += fmt::format("#ifndef ONCE_{0}\n#define ONCE_{0}\n", fingerprint(source));
        is_once = has_grown = true;
      } else {
        text_ += line;
        // The compiler does not see the marks in a branch that it skips.
        if (!directive.starts_with("el") && !directive.starts_with("endif")) continue;
      }
      if (has_grown && text_.ends_with('\n')) mark(file, number);
    }
    if (is_once) text_ += "\n#endif\n";
    open_.pop_back();
  }

  // What a branch included counts only until it ends, unless its condition is just a guard.
  void follow_branches(std::string_view directive, bool may_end_guard) {
    if (directive.starts_with("if")) guarded_.emplace_back();
    if (directive.starts_with("el")) guarded_.back().clear();
    if (!directive.starts_with("endif") || guarded_.size() == 1) return;
    if (may_end_guard) guarded_.end()[-2].merge(guarded_.back());
    guarded_.pop_back();
  }

  // Nothing leaves the line to the compiler, which may know the file or never reach the line.
  std::optional<fs::path> find(std::string_view line, const fs::path& from) const {
    line = trim(line.substr(std::min(line.find("include"), line.size() - 7) + 7));
    if (!line.starts_with('"') && !line.starts_with('<')) return std::nullopt;
    const fs::path name = line.substr(1, line.find_first_of("\">", 1) - 1);
    std::error_code ignored;
    if (fs::is_regular_file(from.parent_path() / name, ignored)) return from.parent_path() / name;
    for (const fs::path& folder : folders_) {
      if (fs::is_regular_file(folder / name, ignored)) return folder / name;
    }
    return std::nullopt;
  }

  void mark(const fs::path& file, std::size_t line) {
    // Not the whole path, which would put a user's name into a result.
    fs::path shown = file.lexically_normal().lexically_relative(folders_[0].lexically_normal());
    if (shown.empty() || *shown.begin() == "..") shown = file.filename();
    std::string name = printable(shown.generic_string());
    std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
    text_ += fmt::format("#line {} \"{}\"{}", line, name, kLineMarkEnd);
  }

  std::vector<fs::path> folders_;  // the description's, then those of -I options
  std::vector<fs::path> open_;
  // For each open conditional, the guarded files that are sure to have been included by now.
  std::vector<std::set<fs::path>> guarded_ = std::vector<std::set<fs::path>>(1);
  std::size_t count_ = 0;
  std::string text_;
};

std::string family_source(const Family& family, const std::string& name) {
  constexpr std::string_view kBuiltin = "builtin:";
  if (name.starts_with(kBuiltin)) return embedded_source(name.substr(kBuiltin.size()));
  if (family.file.empty()) return embedded_source(fs::path(family.name) / name);
  std::vector<fs::path> folders = {family.file.parent_path()};
  for (const auto& set : family.kernel_sets) {
    for (const std::string& option : split_options(set.second.build_options)) {
      if (const auto folder = option_value(option, "-I")) folders.push_back(folders[0] / *folder);
    }
  }
  const fs::path file = folders[0] / name;
  return Includer(folders).expand(file, read_text(file, kMaxSourceBytes));
}

}  // namespace

std::string with_includes(const std::string& source, const std::vector<fs::path>& folders) {
  return without_line_marks(Includer(folders).expand(folders[0] / "<program>", source));
}

std::string read_family_sources(const Family& family, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += family_source(family, name) + '\n';
  return text;
}

std::string without_line_marks(std::string_view source) {
  std::string text;
  while (!source.empty()) {
    const std::string_view line = source.substr(0, std::min(source.find('\n'), source.size()) + 1);
    if (!line.starts_with("#line ") || !line.ends_with(kLineMarkEnd)) text += line;
    source.remove_prefix(line.size());
  }
  return text;
}

KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const SourceReader& read) {
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  KernelSource source{read(family, set.files.prelude), read(family, set.files.sources), "library"};
  if (!set.calls_library)
    source.hash = fingerprint(without_line_marks(source.prelude + source.body));
  return source;
}

NamedValues candidate_defines(const Family& family, const KernelSet& set,
                              Expression::Variables variables, const NamedValues& borrowed) {
  NamedValues defines = borrowed;
  for (std::size_t i = 0; i < family.parameters.size(); ++i) {
    const std::int64_t value = variables[i];
    const bool has_point = std::ranges::count(family.parameters[i].with_point, value) > 0;
    defines[family.parameters[i].name] = has_point ? text_value(value_text(value) + ".0") : value;
  }
  for (const VaryingDefine& define : set.varying_defines) {
    if (define.when && define.when->evaluate(variables) == 0) continue;
    const auto* expression = std::get_if<Expression>(&define.value);
    const Expression::Value value = expression
                                        ? expression->evaluate_any(variables)
                                        : Expression::Value{std::get<std::int64_t>(define.value)};
    const bool is_whole = value.kind == Expression::Value::Kind::kWhole;
    defines[define.name] = is_whole ? value.bits : parse_value(value.text());
  }
  return defines;
}

std::string ProgramSource::text_with(const NamedValues& defines) const {
  return preamble + define_lines(defines) + body;
}

ProgramSource assemble_source(const Family& family, const std::string& kernel_set,
                              Precision precision, const BuildSetup& setup) {
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  const KernelSource source = read_kernel_source(family, kernel_set, setup.read);
  std::set<std::string> launched;
  for (const Launch& launch : set.procedure.launches) launched.insert(launch.kernel);
  for (const Helper* helper :
       std::initializer_list<const Helper*>{&family.setup, &family.reference}) {
    if (!helper->files.sources.empty()) continue;
    for (const Launch& launch : helper->procedure.launches) launched.insert(launch.kernel);
  }
  return {define_lines({{"PRECISION", number_of(precision)}}) + define_lines(set.defines) +
              define_lines(setup.defines) + source.prelude,
          with_only_kernels(source.body, launched),
          std::string(trim(setup.options + ' ' + set.build_options)), source.hash};
}

}  // namespace hone
