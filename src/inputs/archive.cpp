#include "inputs/archive.hpp"

#ifdef HONE_HAS_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

std::string zip_of(const std::map<std::string, std::string>& texts) {
  const auto number = [](std::size_t value, int bytes) {
    std::string little_endian;
    for (; bytes-- > 0; value >>= 8) little_endian += static_cast<char>(value);
    return little_endian;
  };
  std::string files;
  std::string directory;
  for (const auto& [name, text] : texts) {
    std::uint32_t crc = ~0U;
    for (const char c : text) {
      crc ^= static_cast<unsigned char>(c);
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
    }
    // Version 1.0, no flags, no compression, 1 January 1980; then the checksum and the lengths.
    const std::string facts = number(10, 8) + number(0x21, 2) + number(~crc, 4) +
                              number(text.size(), 4) + number(text.size(), 4) +
                              number(name.size(), 4);
    directory +=
        join({"PK\1\2", number(10, 2), facts, number(0, 10), number(files.size(), 4), name}, "");
    files += join({"PK\3\4", facts, name, text}, "");
  }
  return files + directory + "PK\5\6" + number(0, 4) + number(texts.size(), 2) +
         number(texts.size(), 2) + number(directory.size(), 4) + number(files.size(), 4) +
         number(0, 2);
}

#ifdef HONE_HAS_LIBARCHIVE

std::vector<Document> read_archive(const std::filesystem::path& path, bool is_one_file) {
  const std::string origin = printable(path.string());
  const std::string packed = read_file(path, kMaxArchiveBytes);
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(archive_read_new(),
                                                                     archive_read_free);
  archive* reader = owner.get();
  const auto damaged = [&] {
    return Error("{}: cannot read the archive: it is damaged, encrypted, or not zip, tar or tar.gz",
                 origin);
  };
  archive_read_support_format_zip(reader);
  archive_read_support_format_tar(reader);
  archive_read_support_filter_gzip(reader);
  // For a filter that libarchive was built without, it would start another program.
  if (archive_bzlib_version() != nullptr) archive_read_support_filter_bzip2(reader);
  if (archive_liblzma_version() != nullptr) archive_read_support_filter_xz(reader);
  if (archive_libzstd_version() != nullptr) archive_read_support_filter_zstd(reader);
  if (is_one_file) archive_read_support_format_raw(reader);
  if (archive_read_open_memory(reader, packed.data(), packed.size()) != ARCHIVE_OK) throw damaged();

  std::vector<Document> members;
  std::size_t unpacked = 0;
  std::array<char, 65536> block;
  archive_entry* entry = nullptr;
  for (std::size_t count = 1;; ++count) {
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return members;
    if (status < ARCHIVE_WARN) throw damaged();
    if (count > kMaxArchiveEntries) {
      throw Error("{}: more than the limit of {} files", origin, kMaxArchiveEntries);
    }
    // The sizes that an archive declares may be false.
    std::string bytes;
    while (const la_ssize_t size = archive_read_data(reader, block.data(), block.size())) {
      if (size < 0) throw damaged();
      unpacked += static_cast<std::size_t>(size);
      if (unpacked > kMaxArchiveBytes) {
        throw Error("{}: it unpacks to more than the limit of {} MiB", origin,
                    kMaxArchiveBytes / kMebibyte);
      }
      bytes.append(block.data(), static_cast<std::size_t>(size));
    }
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    // libarchive gives no name that the locale cannot spell.
    const char* spelt = archive_entry_pathname(entry);
    std::string name = spelt != nullptr ? spelt : fmt::format("file-{}", count);
    std::ranges::replace(name, '\\', '/');
    members.push_back({name});
    if (archive_entry_filetype(entry) != AE_IFLNK && archive_entry_hardlink(entry) == nullptr)
      members.back().bytes = std::move(bytes);
  }
}

#else

std::vector<Document> read_archive(const std::filesystem::path& path, bool /*is_one_file*/) {
  throw Error("{}: this Hone was built without libarchive, so unpack the archive first",
              printable(path.string()));
}

#endif

}  // namespace hone
