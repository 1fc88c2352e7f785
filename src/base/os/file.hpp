#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace hone::os {

// A file open for appending, made if missing. Failures throw an Error with the path and cause.
class File {
 public:
  explicit File(std::filesystem::path path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  void append(std::string_view bytes);
  void truncate(std::uint64_t size);

  // Returns once everything written would survive a power cut.
  void sync();

 private:
  std::filesystem::path path_;
  std::intptr_t handle_;
};

// A claim on a file, made if missing, that others can neither take nor be kept from reading. It
// ends with this object or its process.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // False while somebody else holds it.
  bool try_lock();

 private:
  std::intptr_t handle_;
};

}  // namespace hone::os
