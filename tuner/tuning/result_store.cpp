#include "tuner/tuning/result_store.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <random>

#include "base/error.hpp"

namespace hone {

namespace fs = std::filesystem;

std::optional<Result> stored_result(const fs::path& file) {
  try {
    return read_result(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

fs::path store_result(Result& result, const fs::path& file) {
  const fs::path beside = fs::path(file).replace_extension(".partial.json");
  const std::optional<Result> earlier = stored_result(file);
  if (!earlier && fs::exists(file)) fs::rename(file, fs::path(file) += ".old");

  // Running a finished command again changes no file.
  if (earlier) {
    Result same = result;
    same.finished = earlier->finished;
    same.seconds = earlier->seconds;
    if (to_text(same) == to_text(*earlier)) {
      result = std::move(same);
      return file;
    }
  }
  result.finished = fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(std::time(nullptr)));
  const bool goes_beside = !result.complete && earlier && earlier->complete;
  replace_file(goes_beside ? beside : file, to_text(result));
  if (!goes_beside) fs::remove(beside);
  return goes_beside ? beside : file;
}

void require_writable(const fs::path& folder) {
  const StagedFile never_committed(folder / fmt::format(".probe-{:x}", std::random_device()()),
                                   "probe");
}

ScratchFolder::ScratchFolder(fs::path path) : path_(std::move(path)) {
  fs::remove_all(path_);
  make_folders(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace hone
