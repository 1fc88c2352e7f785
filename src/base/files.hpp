#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace hone {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

// The file's bytes. Throws an Error that names the file, also if it is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

// The same, without a byte-order mark and with CRLF as LF.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

// What read_text makes of a file's bytes. `origin` names them in errors.
std::string as_text(std::string text, const std::string& origin);

// Makes the folder and its parents, or throws an Error that says why not.
void make_folders(const std::filesystem::path& folder);

// A file's next content, already on disk beside it. Stage several, then commit them, so that a
// full disk changes none. Dropped without a commit, it leaves nothing behind. The file keeps its
// permissions, and a link to it stays a link.
class StagedFile {
 public:
  StagedFile(std::filesystem::path path, std::string_view content);
  StagedFile(StagedFile&& other) noexcept;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path staged_;
};

// Afterwards the file is whole, old or new, whatever happens in between. Makes its folder.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace hone
