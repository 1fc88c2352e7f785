#include "base/files.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace hone {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const auto too_large = [&] {
    return Error("{}: the file is larger than the limit of {} MiB", path.string(),
                 max_bytes / kMebibyte);
  };
  std::error_code error;
  if (fs::is_directory(path, error)) throw Error("cannot read {}: it is a folder", path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  std::string bytes;
  if (const auto size = fs::file_size(path, error); !error) {
    if (size > max_bytes) throw too_large();
    bytes.reserve(size);
  }
  // In blocks, since a pipe has no size.
  std::array<char, 65536> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > max_bytes) throw too_large();
  }
  if (file.bad()) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return bytes;
}

std::string read_text(const fs::path& path, std::size_t max_bytes) {
  return as_text(read_file(path, max_bytes), path.string());
}

std::string as_text(std::string text, const std::string& origin) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error("{}: the file is UTF-16; save it as UTF-8", origin);
  }
  std::size_t kept = 0;
  for (std::size_t i = text.starts_with("\xef\xbb\xbf") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw Error("cannot make the folder {}: {}", folder.string(), error.message());
}

StagedFile::StagedFile(fs::path path, std::string_view content) : path_(std::move(path)) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path_, error); ++links) {
    if (links == kMostLinks) throw Error("cannot write {}: its links form a loop", path_.string());
    path_ = path_.parent_path() / fs::read_symlink(path_, error);
  }
  const fs::file_status old = fs::status(path_, error);
  if (fs::is_other(old)) throw Error("cannot write {}: it is not a file", path_.string());
  // A fixed name, so that the next run clears away what a killed one left.
  staged_ = fs::path(path_) += ".hone-staged";
  make_folders(path_.parent_path());
  fs::remove(staged_, error);
  try {
    os::File file(staged_);
    if (fs::is_regular_file(old)) fs::permissions(staged_, old.permissions(), error);
    file.append(content);
    file.sync();
  } catch (const Error&) {
    fs::remove(staged_, error);
    throw;
  }
}

StagedFile::StagedFile(StagedFile&& other) noexcept
    : path_(std::move(other.path_)), staged_(std::exchange(other.staged_, {})) {}

StagedFile::~StagedFile() {
  std::error_code ignored;
  if (!staged_.empty()) fs::remove(staged_, ignored);
}

void StagedFile::commit() {
  std::error_code error;
  if (fs::is_regular_file(path_, error) && fs::hard_link_count(path_, error) > 1) {
    // Renaming would part the file from its other names. If copying fails, the staged file stays.
    const fs::path staged = std::exchange(staged_, {});
    if (fs::copy_file(staged, path_, fs::copy_options::overwrite_existing, error))
      fs::remove(staged, error);
  } else {
    fs::rename(staged_, path_, error);
  }
  if (error) throw Error("cannot write {}: {}", path_.string(), error.message());
  staged_.clear();
}

void replace_file(const fs::path& path, std::string_view content) {
  StagedFile(path, content).commit();
}

}  // namespace hone
