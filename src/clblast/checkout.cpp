#include "clblast/checkout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/dialect.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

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

void require_checkout(const fs::path& checkout) {
  if (!fs::exists(checkout / "src" / "kernels" / "common.opencl")) {
    throw Error("{} is not a CLBlast checkout: it has no src/kernels/common.opencl",
                checkout.string());
  }
}

SourceReader clblast_sources(const fs::path& checkout) {
  return [checkout](const Family& /*family*/, const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text += clblast_source(checkout, name) + '\n';
    return text;
  };
}

bool names_adreno_architectures(const fs::path& folder) {
  const fs::path file = folder / ".." / "utilities" / "utilities.cpp";
  return !fs::exists(file) || read_text(file, kMaxSourceBytes).find("Adreno") != std::string::npos;
}

std::optional<std::string> why_checkout_is_unsuitable(const fs::path& checkout,
                                                      const Family& family) {
  const KernelSet& set = family.kernel_sets.at(kClblastSet);
  std::string source;
  std::optional<Header> header;
  try {
    source = clblast_sources(checkout)(family, set.files.sources);
    header = read_header(checkout / "src" / "database", family.name, Precision::kSingle,
                         kClblastDialect);
  } catch (const Error& error) {
    return error.what();
  }
  if (header && header->needs_migration)
    return "the checkout's tables are in a form from before CLBlast 1.1.0";
  std::vector<std::string> lacking = family.parameter_names();
  std::erase_if(lacking, [&](const std::string& name) {
    return header ? std::ranges::count(header->table.parameter_names, name) > 0
                  : set.calls_library || source.find(name) != std::string::npos;
  });
  if (lacking.empty()) return std::nullopt;
  return fmt::format("the checkout's {} lacks {}; use CLBlast 1.5.3 or later", family.name,
                     join(lacking, ", "));
}

}  // namespace hone
