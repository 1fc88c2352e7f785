#include "base/os/system.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone::os {

std::optional<std::uint64_t> control_group_memory(const std::filesystem::path& root) {
  std::optional<std::uint64_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::size_t slash = line.find(":/");
    if (slash == std::string::npos) continue;
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && line.substr(0, slash).find("memory") == std::string::npos) continue;
    const std::filesystem::path top = root / "sys/fs/cgroup" / (is_version_2 ? "" : "memory");
    for (std::filesystem::path group = line.substr(slash + 2);; group = group.parent_path()) {
      for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        // Where there is no limit, the file is missing or says "max".
        if (std::uint64_t bytes = 0; std::ifstream(top / group / name) >> bytes) {
          least = std::min(bytes, least.value_or(bytes));
        }
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

std::filesystem::path temporary_folder() {
  std::error_code error;
  std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (!error) return folder;
  const char* named = std::getenv("TMPDIR");
  if (named == nullptr) throw Error("there is no temporary folder; name one in TMPDIR");
  throw Error("TMPDIR names '{}', which is no folder; create it, or unset TMPDIR",
              printable(named));
}

void write_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace hone::os
