#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "family/family.hpp"

namespace hone {

inline constexpr std::size_t kMaxSourceBytes = 4 * kMebibyte;

// Files of the family's folder, or built-in ones, one after another.
std::string read_family_sources(const Family& family, const std::vector<std::string>& names);

struct KernelSource {
  std::string prelude;
  std::string body;
  std::string hash;  // as a result records it
};

using SourceReader = std::function<std::string(const Family&, const std::vector<std::string>&)>;

KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const SourceReader& read = read_family_sources);

}  // namespace hone
