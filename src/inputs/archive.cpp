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

bool has_archive_name(std::string_view name) {
  constexpr std::array kEndings = {".zip",  ".tar", ".tar.gz", ".tgz",    ".tar.bz2",
                                   ".tbz2", ".txz", ".tar.xz", ".tar.zst"};
  const std::string lower = lower_case(name);
  return std::ranges::any_of(kEndings, [&](const char* ending) { return lower.ends_with(ending); });
}

#ifdef HONE_HAS_LIBARCHIVE

void read_archive(const std::filesystem::path& path,
                  const std::function<void(const std::string& name, std::string bytes)>& take) {
  const std::string origin = printable(path.string());
  const std::string packed = read_file(path, kMaxArchiveBytes);
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(archive_read_new(),
                                                                     archive_read_free);
  archive* reader = owner.get();
  const auto damaged = [&] {
    const char* cause = archive_error_string(reader);
    return Error("{}: cannot read the archive: {}", origin,
                 printable(trim(cause != nullptr ? cause : "it is damaged")));
  };
  // Not all filters: those that libarchive lacks would start other programs.
  for (const auto enable : {archive_read_support_format_zip, archive_read_support_format_tar,
                            archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                            archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    enable(reader);
  }
  if (archive_read_open_memory(reader, packed.data(), packed.size()) != ARCHIVE_OK) throw damaged();

  std::size_t unpacked = 0;
  std::array<char, 65536> block;
  archive_entry* entry = nullptr;
  for (std::size_t count = 1;; ++count) {
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return;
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
    const char* name = archive_entry_pathname(entry);
    take(name != nullptr ? name : fmt::format("file-{}", count), std::move(bytes));
  }
}

#else

void read_archive(const std::filesystem::path& path,
                  const std::function<void(const std::string&, std::string)>& /*take*/) {
  throw Error("{}: this Hone was built without libarchive, so unpack the archive first",
              printable(path.string()));
}

#endif

}  // namespace hone
