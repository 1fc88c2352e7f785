#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace hone {

inline constexpr std::size_t kMaxArchiveBytes = 256 * kMebibyte;  // packed, and also unpacked
inline constexpr std::size_t kMaxArchiveEntries = 20'000;

// Whether the name is that of a zip file, or of a tar file with or without compression.
bool has_archive_name(std::string_view name);

// Hands over each file's name and bytes; a link has no bytes. Nothing is written to disk. Throws an
// Error that names the archive if it is damaged or past a limit, or if Hone has no libarchive.
void read_archive(const std::filesystem::path& path,
                  const std::function<void(const std::string& name, std::string bytes)>& take);

}  // namespace hone
