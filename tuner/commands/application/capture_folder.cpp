#include "tuner/commands/application/capture_folder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"

namespace hone {

namespace fs = std::filesystem;

CaptureFolder::CaptureFolder(fs::path folder, std::vector<std::string> kernels)
    : folder_(std::move(folder)),
      staging_(fs::absolute(folder_ / ".recording")),
      kernels_(std::move(kernels)),
      is_new_(!fs::exists(folder_)) {
  const bool is_free = is_new_ || (fs::is_directory(folder_) && fs::is_empty(folder_));
  if (is_free) make_folders(folder_);
  if (!is_free || !fs::create_directory(staging_)) {
    throw UsageError("--out: {} exists already, and is never overwritten; name a new folder",
                     printable(folder_.string()));
  }
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  if (is_new_) fs::remove(folder_, ignored);  // only if it is empty
}

Variables CaptureFolder::variables() const {
  // A binary from a cache has no source, so the caches that can be turned off are.
  return {{preload::kKernelsVariable, join(kernels_, ",")},
          {preload::kCapturesVariable, staging_.string()},
          {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
          {"PYOPENCL_NO_CACHE", "1"}};
}

std::string CaptureFolder::keep_most_costly(const std::vector<KernelUsage>& launched) const {
  std::vector<std::string> names(launched.size());
  std::ranges::transform(launched, names.begin(), &KernelUsage::name);
  std::string text;
  for (const std::string& name : kernels_) {
    if (const auto found = std::ranges::find(launched, name, &KernelUsage::name);
        found != launched.end()) {
      text += keep(*found);
      continue;
    }
    const auto nearest = nearest_name(name, names);
    text += fmt::format("hone: cannot capture {}: no kernel of that name was launched{}\n", name,
                        nearest ? "; did you mean " + printable(*nearest) + '?' : "");
  }
  return text;
}

std::string CaptureFolder::keep(const KernelUsage& kernel) const {
  const preload::LaunchKind& costliest = *kernel.kinds[0];
  const auto captured = std::ranges::find_if(
      kernel.kinds, [](const auto* kind) { return kind->captured_nanoseconds > 0; });
  std::string text;
  if (captured != kernel.kinds.begin()) {
    const fs::path refusal = staging_ / costliest.refusal_file();
    text = fmt::format("hone: cannot capture {} at {}: {}\n", kernel.name,
                       sizes_text(costliest.global, "its sizes"),
                       fs::exists(refusal)
                           ? printable(read_file(refusal, 64 * kMebibyte).substr(0, 2000))
                           : "none of those launches was written out");
  }
  if (captured == kernel.kinds.end()) return text;
  const preload::LaunchKind& kind = **captured;
  const fs::path folder = kernels_.size() > 1 ? folder_ / kernel.name : folder_;
  make_folders(folder);
  std::uintmax_t bytes = 0;
  const fs::directory_iterator listing(staging_ / kind.folder(kind.captured_nanoseconds));
  for (const fs::path& file : std::vector<fs::path>(begin(listing), end(listing))) {
    bytes += fs::file_size(file);
    fs::rename(file, folder / file.filename());
  }
  const std::string remark = read_family(folder / "family.json").summary;
  if (!remark.empty()) text += fmt::format("hone: in {}, {}\n", kernel.name, printable(remark));
  return text + fmt::format(
                    "Captured {} at {}, where it spent {:.0f}% of its time.\n"
                    "The folder {} holds the program's source and real data, {}; mind that "
                    "before you share it. Next:\n"
                    "  hone tune --spec {}\n",
                    kernel.name, sizes_text(kind.global, "one of its sizes"),
                    100 * static_cast<double>(kind.usage.nanoseconds + 1) /
                        static_cast<double>(kernel.nanoseconds + 1),
                    printable(folder.string()), bytes_text(bytes),
                    printable(shell_word((folder / "family.json").string())));
}

}  // namespace hone
