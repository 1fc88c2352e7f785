#include "runtime/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <list>
#include <mutex>
#include <random>
#include <tuple>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace hone::runtime {
namespace {

namespace fs = std::filesystem;

// The programs that this process built last.
class RecentPrograms {
 public:
  using Key = std::tuple<cl_context, cl_device_id, std::string>;

  // Never destroyed, since drivers may be gone by the time that a program's statics are.
  static RecentPrograms& instance() {
    static auto* recent = new RecentPrograms();
    return *recent;
  }

  SharedProgram find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(programs_, key, &std::pair<Key, SharedProgram>::first);
    return found == programs_.end() ? nullptr : found->second;
  }

  void add(const Key& key, const SharedProgram& program) {
    constexpr std::size_t kMostPrograms = 128;
    const std::lock_guard lock(mutex_);
    programs_.emplace_front(key, program);
    if (programs_.size() > kMostPrograms) programs_.pop_back();
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    programs_.clear();
  }

 private:
  std::mutex mutex_;
  std::list<std::pair<Key, SharedProgram>> programs_;
};

// A cache file is a checksum of its name and the binary, and then the binary. Drivers crash on
// damaged binaries, so they never see one.
std::string checksum(const fs::path& file, std::string_view binary) {
  return fingerprint(file.filename().string() + fingerprint(binary));
}

SharedProgram load_binary(const QueueInfo& queue, const fs::path& file,
                          const std::string& options) {
  std::string content;
  try {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return nullptr;
    content = read_file(file, 256 * kMebibyte);
  } catch (const hone::Error&) {
    return nullptr;
  }
  const std::size_t start = checksum(file, "").size();
  if (content.size() <= start) return nullptr;
  const std::string_view binary = std::string_view(content).substr(start);
  if (!content.starts_with(checksum(file, binary))) return nullptr;

  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program(
      clCreateProgramWithBinary(queue.context, 1, &queue.device, &size, &bytes, nullptr, nullptr));
  if (!program || clBuildProgram(program.get(), 1, &queue.device, options.c_str(), nullptr,
                                 nullptr) != CL_SUCCESS) {
    return nullptr;
  }
  return program;
}

template <typename Item>
std::vector<Item> query_program(cl_program program, cl_program_info what) {
  std::size_t size = 0;
  if (clGetProgramInfo(program, what, 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<Item> items(size / sizeof(Item));  // NOLINT(bugprone-sizeof-expression)
  if (clGetProgramInfo(program, what, size, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_program<cl_device_id>(program, CL_PROGRAM_DEVICES);
  const auto sizes = query_program<std::size_t>(program, CL_PROGRAM_BINARY_SIZES);
  const auto index = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
  if (index >= devices.size() || index >= sizes.size() || sizes[index] == 0) return {};
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    places.push_back(binaries[i].data());
  }
  const cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARIES,
                                         places.size() * sizeof(char*), places.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : "";
}

// Under a name of its own until it is whole, since other processes may be writing the same file.
void store_binary(cl_program program, cl_device_id device, const fs::path& file) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  const fs::path staged = fs::path(file) += fmt::format(".{:x}", std::random_device()());
  std::ofstream stream(staged, std::ios::binary);
  if (!stream) return;
  const std::string binary = binary_of(program, device);
  stream << checksum(file, binary) << binary;
  stream.close();
  if (stream && !binary.empty()) fs::rename(staged, file, error);
  fs::remove(staged, error);
}

std::string first_complaint(cl_program program, cl_device_id device) {
  std::size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  for (const std::string& line : split(log.substr(0, log.find('\0')), '\n')) {
    if (lower_case(line).find("error") != std::string::npos) return ": " + printable(line);
  }
  return "";
}

SharedProgram compile_source(const QueueInfo& queue, const std::string& source,
                             const std::string& options) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithSource(queue.context, 1, &text, nullptr, &status));
  require_success(status, "clCreateProgramWithSource");
  status = clBuildProgram(program.get(), 1, &queue.device, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    throw Error(
        describe_failure("clBuildProgram", status) + first_complaint(program.get(), queue.device),
        status);
  }
  return program;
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

SharedProgram build_program(const QueueInfo& queue, const std::string& source,
                            const std::string& options, const fs::path& cache_folder) {
  std::string subject = fingerprint(source) + options;
  for (const int what : {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    subject += '\n' + query_text(queue.device, static_cast<cl_device_info>(what));
  }
  const RecentPrograms::Key key(queue.context, queue.device, subject);
  SharedProgram program = RecentPrograms::instance().find(key);
  if (program) return program;

  // A header that the compiler reads may change while the source stays the same.
  const bool uses_disk = !cache_folder.empty() && source.find("#include") == std::string::npos;
  const fs::path file = cache_folder / (fingerprint(subject) + ".program");
  if (uses_disk) program = load_binary(queue, file, options);
  if (!program) {
    program = compile_source(queue, source, options);
    if (uses_disk) store_binary(program.get(), queue.device, file);
  }
  RecentPrograms::instance().add(key, program);
  return program;
}

void release_programs() {
  RecentPrograms::instance().clear();
}

}  // namespace hone::runtime
