#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "family/kernel_source.hpp"

// What Hone reads of a CLBlast checkout besides its tables.
namespace hone {

// Throws unless the folder holds CLBlast's kernels.
void require_checkout(const std::filesystem::path& checkout);

// Reads a kernel set's files from a checkout's src/kernels.
SourceReader clblast_sources(const std::filesystem::path& checkout);

// Whether the checkout around this database folder gives an Adreno an architecture, as from 1.6.0.
bool names_adreno_architectures(const std::filesystem::path& folder);

// Why the family cannot be tuned for this checkout, if its kernels or tables are not those that the
// description knows.
std::optional<std::string> why_checkout_is_unsuitable(const std::filesystem::path& checkout,
                                                      const Family& family);

}  // namespace hone
