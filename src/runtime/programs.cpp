#include "runtime/programs.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "runtime/compile.hpp"

namespace hone::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostCacheBytes = 256 * kMebibyte;
constexpr const char* kCacheExtension = ".program";

struct RecentProgram {
  std::tuple<cl_context, cl_device_id, std::string> key;
  SharedProgram program;
};

struct RecentPrograms {
  std::mutex mutex;
  std::list<RecentProgram> newest_first;
};

// Never destroyed, since drivers may be gone by the time that a program's statics are.
RecentPrograms& recent_programs() {
  static auto* recent = new RecentPrograms();
  return *recent;
}

// A cache file is a checksum of its name and the binary, and then the binary. Drivers crash on
// damaged binaries, so they never see one.
std::string checksum(const fs::path& file, std::string_view binary) {
  return fingerprint(file.filename().string() + fingerprint(binary));
}

SharedProgram load_binary(const QueueInfo& queue, const fs::path& file,
                          const std::string& options) try {
  if (!fs::is_regular_file(file)) return nullptr;
  const std::string content = read_file(file, kMostCacheBytes);
  const std::size_t start = checksum(file, "").size();
  if (content.size() <= start) return nullptr;
  const std::string_view binary = std::string_view(content).substr(start);
  if (!content.starts_with(checksum(file, binary))) return nullptr;
  return build_binary(queue.context, queue.device, binary, options);
} catch (const std::runtime_error&) {
  return nullptr;
}

void remove_oldest_binaries(const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == kCacheExtension &&
        file.stem().string().size() == fingerprint("").size()) {
      newest_first.emplace(fs::last_write_time(file), file);
    }
  }
  std::uintmax_t bytes = 0;
  for (const auto& [time, file] : newest_first) {
    bytes += fs::file_size(file);
    if (bytes > kMostCacheBytes) fs::remove(file);
  }
}

void store_binary(cl_program program, cl_device_id device, const fs::path& file) try {
  make_folders(file.parent_path());
  const std::string binary = binary_of(program, device);
  if (!binary.empty()) replace_file(file, checksum(file, binary) + binary);
  remove_oldest_binaries(file.parent_path());
} catch (const std::runtime_error&) {
  // The folder cannot be written, or another process is at work on the same files.
}

}  // namespace

fs::path default_cache_folder() {
  if (const char* folder = std::getenv("HONE_CACHE_DIR")) return folder;
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "hone"), {"LOCALAPPDATA", "hone"}, {"HOME", ".cache/hone"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return fs::path(folder) / below;
  }
  return {};
}

std::string driver_of(cl_device_id device) {
  std::string text;
  for (const int what : {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
    text += '\n' + query_text(device, static_cast<cl_device_info>(what));
  return text;
}

SharedProgram build_program(const QueueInfo& queue, const std::string& source,
                            const std::string& options, const fs::path& cache_folder) {
  const std::string subject = fingerprint(source) + options + driver_of(queue.device);
  const std::tuple key(queue.context, queue.device, subject);
  auto& [mutex, recent] = recent_programs();
  std::unique_lock lock(mutex);
  if (const auto found = std::ranges::find(recent, key, &RecentProgram::key);
      found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return found->program;
  }
  lock.unlock();

  // A header that the compiler reads may change while the source stays the same.
  const bool uses_disk = !cache_folder.empty() && source.find("#include") == std::string::npos;
  const fs::path file = cache_folder / (fingerprint(subject) + kCacheExtension);
  SharedProgram program = uses_disk ? load_binary(queue, file, options) : nullptr;
  if (!program) {
    program = build_source(queue.context, queue.device, source, options);
    if (uses_disk) store_binary(program.get(), queue.device, file);
  }
  lock.lock();
  recent.push_front({key, program});
  if (recent.size() > kMostPrograms) recent.pop_back();
  return program;
}

void release_programs() {
  const std::lock_guard lock(recent_programs().mutex);
  recent_programs().newest_first.clear();
}

}  // namespace hone::runtime
