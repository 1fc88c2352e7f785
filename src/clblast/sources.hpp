#pragma once

#include <filesystem>

#include "family/kernel_source.hpp"

namespace hone {

// Throws unless the folder holds CLBlast's kernels.
void require_checkout(const std::filesystem::path& checkout);

// Reads a kernel set's files from a checkout's src/kernels.
SourceReader clblast_sources(const std::filesystem::path& checkout);

}  // namespace hone
