#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "family/family.hpp"

namespace hone {

inline constexpr std::size_t kMaxSourceBytes = 4 * kMebibyte;

// Files of the family's folder, or built-in ones, one after another. A user's files come with what
// they include, and with #line marks so that the compiler's messages cite them.
std::string read_family_sources(const Family& family, const std::vector<std::string>& names);

// A text that is in no file, with what it includes from these folders.
std::string with_includes(const std::string& source,
                          const std::vector<std::filesystem::path>& folders);

// What counts in a hash.
std::string without_line_marks(std::string_view source);

struct KernelSource {
  std::string prelude;
  std::string body;
  std::string hash;  // as a result records it
};

using SourceReader = std::function<std::string(const Family&, const std::vector<std::string>&)>;

KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const SourceReader& read = read_family_sources);

// The defines that stand between the prelude and the body: the parameters, the borrowed ones and
// the set's varying defines. Configurations and problems that agree in them share a program.
// `variables` are those of Family::bind.
NamedValues candidate_defines(const Family& family, const KernelSet& set,
                              Expression::Variables variables, const NamedValues& borrowed);

// What a kernel set's build takes beyond its description.
struct BuildSetup {
  SourceReader read = read_family_sources;
  NamedValues defines = {};
  std::string options = {};
};

// What all programs of a kernel set have in common, in one precision.
struct ProgramSource {
  std::string preamble;  // defines and prelude
  std::string body;
  std::string build_options;
  std::string source_hash;

  // `defines` are those of candidate_defines.
  std::string text_with(const NamedValues& defines) const;
};

ProgramSource assemble_source(const Family& family, const std::string& kernel_set,
                              Precision precision, const BuildSetup& setup = {});

}  // namespace hone
