#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "tables/run_files.hpp"

namespace hone {

inline constexpr std::size_t kMaxArchiveBytes = 256 * kMebibyte;  // packed, and also unpacked
inline constexpr std::size_t kMaxArchiveEntries = 20'000;

// The files of a zip or tar archive; a link has no bytes. Nothing is written to disk. Throws an
// Error that names the archive if it is damaged or past a limit, or if Hone has no libarchive.
// With `is_one_file`, it is a single compressed file instead.
std::vector<Document> read_archive(const std::filesystem::path& path, bool is_one_file = false);

// A zip file with these texts under their names. It needs no libarchive, and is not compressed.
std::string zip_of(const std::map<std::string, std::string>& texts);

}  // namespace hone
