#include "clblast/sources.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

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

}  // namespace hone
