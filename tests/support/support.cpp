#include "tests/support/support.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"

namespace hone::test {

namespace fs = std::filesystem;

namespace {

using Environment = std::map<std::string, std::string>;

#ifdef _WIN32
// With no shell to do it, this process lends the child its own environment and standard error.
os::Finished run_with_errors_in(const fs::path& errors, const std::vector<std::string>& command,
                                const Environment& environment) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  Environment before;
  for (const auto& [name, value] : environment) {
    const char* old = std::getenv(name.c_str());
    before[name] = old != nullptr ? old : "";
    os::set_environment(name, value);
  }
  const int own_errors = _dup(2);
  const int file = _wopen(errors.c_str(), _O_WRONLY | _O_CREAT | _O_BINARY, 0600);
  _dup2(file, 2);
  _close(file);
  const std::shared_ptr<void> restore(nullptr, [&](void*) {
    _dup2(own_errors, 2);
    _close(own_errors);
    for (const auto& [name, value] : before) os::set_environment(name, value);
  });
  return os::run(command, os::Process::Errors::kInherit);
}
#else
os::Finished run_with_errors_in(const fs::path& errors, const std::vector<std::string>& command,
                                const Environment& environment) {
  // The shell only parts the two streams; every word reaches it as an argument.
  std::vector<std::string> words = {"sh", "-c", R"(exec env "$@" 2>"$0")", errors.string()};
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  return os::run(words);
}
#endif

}  // namespace

TempFolder::TempFolder() {
  std::random_device random;
  do {
    path_ = fs::temp_directory_path() / fmt::format("hone-test-{:08x}", random());
  } while (!fs::create_directory(path_));
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path source_folder() {
  return HONE_SOURCE_DIR;
}

std::string program(const std::string& name) {
  return (fs::path(HONE_BINARY_DIR) / name).string();
}

bool has_clblast_library() {
  return std::ranges::any_of(os::SharedLibrary::file_names("clblast"), [](const std::string& name) {
    return error_of([&] { const os::SharedLibrary loaded(name); }) == "no error";
  });
}

std::optional<fs::path> clblast_checkout() {
  const char* folder = std::getenv("CLBLAST_CHECKOUT");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

std::optional<fs::path> test_data() {
  const char* named = std::getenv("HONE_TEST_DATA");
  fs::path folder = named != nullptr ? named : source_folder() / "../shared/data";
  if (!fs::is_directory(folder)) return std::nullopt;
  return folder;
}

Outcome run(const std::vector<std::string>& command,
            const std::map<std::string, std::string>& environment) {
  const TempFolder folder;
  const os::Finished finished = run_with_errors_in(folder / "err", command, environment);
  return {finished.status, finished.output, content_of(folder / "err")};
}

std::string content_of(const fs::path& file) {
  return read_file(file, 256 * kMebibyte);
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace hone::test
