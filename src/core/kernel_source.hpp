#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/family.hpp"

namespace hone {

// Files of the family's folder, or built-in ones, one after another.
std::string read_family_sources(const Family& family, const std::vector<std::string>& names);

struct KernelSource {
  std::string prelude;
  std::string body;
  std::string hash;  // as a result records it
};

// `checkout` is CLBlast's root, and needed for that set only.
KernelSource read_kernel_source(const Family& family, const std::string& kernel_set,
                                const std::filesystem::path& checkout);

}  // namespace hone
