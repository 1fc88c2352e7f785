#include "family/kernel_source.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/embedded.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

std::string read_family_sources(const Family& family, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += family_source(family, name) + '\n';
  return text;
}

KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const SourceReader& read) {
  const KernelSet& set = family.kernel_sets.at(kernel_set);
  KernelSource source{read(family, set.files.prelude), read(family, set.files.sources), "library"};
  if (!set.calls_library) source.hash = fingerprint(source.prelude + source.body);
  return source;
}

}  // namespace hone
