#include "tests/support/support.hpp"

#include <cstdlib>
#include <random>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/os/process.hpp"

namespace hone::test {

namespace fs = std::filesystem;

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

std::optional<fs::path> clblast_checkout() {
  const char* folder = std::getenv("CLBLAST_CHECKOUT");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

std::optional<fs::path> test_data() {
  const char* named = std::getenv("HONE_TEST_DATA");
  const fs::path folder = named != nullptr ? named : source_folder() / "../shared/data";
  if (!fs::is_directory(folder)) return std::nullopt;
  return folder;
}

Outcome run(const std::vector<std::string>& command,
            const std::map<std::string, std::string>& environment) {
  const TempFolder folder;
  // The shell only parts the two streams; every word reaches it as an argument.
  std::vector<std::string> words = {"sh", "-c", R"(exec env "$@" 2>"$0")",
                                    (folder / "err").string()};
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  const os::Finished finished = os::run(words);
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
