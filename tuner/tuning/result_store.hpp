#pragma once

#include <filesystem>
#include <optional>

#include "results/result.hpp"

// The files of a results folder, other than journals.
namespace hone {

// Nothing if the file is missing or cannot be read.
std::optional<Result> stored_result(const std::filesystem::path& file);

// Stamps the result with the time and writes it. A partial one goes beside `file` if that holds a
// complete one. Returns where it went.
std::filesystem::path store_result(Result& result, const std::filesystem::path& file);

// Throws unless files can be made in the folder. Leaves the folder, and nothing in it.
void require_writable(const std::filesystem::path& folder);

// An empty folder for the life of this object.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::filesystem::path path);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

 private:
  std::filesystem::path path_;
};

}  // namespace hone
