#include "core/kernel_source.hpp"

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxSourceBytes = 4 * kMebibyte;

std::string embedded_source(const fs::path& path) {
  const std::string name = path.lexically_normal().generic_string();
  const auto file = embedded_files().find(name);
  if (file == embedded_files().end()) throw Error("there is no built-in file {}", printable(name));
  return std::string(file->second);
}

std::string family_source(const Family& family, const std::string& name) {
  constexpr std::string_view kBuiltin = "builtin:";
  if (name.starts_with(kBuiltin)) return embedded_source(name.substr(kBuiltin.size()));
  if (family.file.empty()) return embedded_source(fs::path(family.name) / name);
  return read_text(family.file.parent_path() / name, kMaxSourceBytes);
}

// CLBlast's kernels are C++ raw string literals, made to be included.
std::string clblast_source(const fs::path& checkout, const std::string& name) {
  const fs::path file = checkout / "src" / "kernels" / name;
  std::string source;
  bool inside = false;
  for (const std::string& line : split(read_text(file, kMaxSourceBytes), '\n')) {
    if (trim(line).starts_with(inside ? ")\"" : "R\"(")) {
      inside = !inside;
    } else if (inside) {
      source += line + '\n';
    }
  }
  if (inside || source.empty()) {
    throw Error("{}: expected OpenCL source between the lines R\"( and )\"", file.string());
  }
  return source;
}

}  // namespace

std::string read_family_sources(const Family& family, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += family_source(family, name) + '\n';
  return text;
}

KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const fs::path& checkout) {
  const auto read = [&](const std::vector<std::string>& names) {
    if (kernel_set != kClblastSet) return read_family_sources(family, names);
    std::string text;
    for (const std::string& name : names) text += clblast_source(checkout, name) + '\n';
    return text;
  };
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  KernelSource source{read(set.files.prelude), read(set.files.sources), "library"};
  if (!set.calls_library) source.hash = fingerprint(source.prelude + source.body);
  return source;
}

}  // namespace hone
