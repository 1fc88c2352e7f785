#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hone::test {

// A new empty folder, removed with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::filesystem::path source_folder();
// A file of the build folder, such as "hone-db".
std::string program(const std::string& name);

// Inputs that are not part of the project. A test that lacks one calls GTEST_SKIP.
bool has_clblast_library();
// The folder named by CLBLAST_CHECKOUT.
std::optional<std::filesystem::path> clblast_checkout();
// Recorded spaces and results: the folder named by HONE_TEST_DATA, else ../shared/data.
std::optional<std::filesystem::path> test_data();

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs a command to its end, with these environment variables added.
Outcome run(const std::vector<std::string>& command,
            const std::map<std::string, std::string>& environment = {});

std::string content_of(const std::filesystem::path& file);

// The message of the Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace hone::test
