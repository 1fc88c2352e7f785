#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hone {

struct FileChange {
  std::filesystem::path path;
  std::optional<std::string> before;  // nothing for a new file
  std::optional<std::string> after;   // nothing to remove it
};

// Appends the change that gives the file this content, unless it has it already. An existing file
// keeps its line endings.
void plan_file(std::vector<FileChange>& changes, const std::filesystem::path& path,
               std::optional<std::string> content);

// Makes all changes below `folder`, in order, or throws an Error and makes none. If the process is
// killed, each file is whole, old or new.
void apply_changes(const std::filesystem::path& folder, const std::vector<FileChange>& changes);

// The lines that go and come, under the file's name.
std::string difference(const FileChange& change);

}  // namespace hone
