#include "tests/support/test_driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "base/files.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::vector<std::string> installed_drivers() {
  namespace fs = std::filesystem;
  const fs::path folder = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  // A folder of lists, one list, or a library.
  const fs::path chosen = variable_or("OCL_ICD_VENDORS", folder.string());
  std::error_code error;
  std::vector<fs::path> lists(fs::directory_iterator(chosen, error), {});
  std::ranges::sort(lists);
  std::vector<std::string> libraries = split(variable_or("OCL_ICD_FILENAMES", ""), ':');
  if (error && chosen.extension() == ".icd") lists = {chosen, folder / chosen};
  if (error && lists.empty() && chosen != folder) libraries.push_back(chosen.string());
  for (const fs::path& list : lists) {
    std::ifstream file(list);
    if (std::string line; list.extension() == ".icd" && std::getline(file, line)) {
      libraries.emplace_back(trim(line));
    }
  }
  std::erase(libraries, "");
  return libraries;
}

std::string choose_driver() {
  const std::vector<std::string> libraries = installed_drivers();
  const std::string wanted = lower_case(variable_or("HONE_TEST_DRIVER", ""));
  for (const std::string& library : libraries) {
    const std::string name = lower_case(std::filesystem::path(library).filename().string());
    if (name.find(wanted.empty() ? "pocl" : wanted) != std::string::npos) return library;
  }
  if (wanted.empty()) return libraries.empty() ? "" : libraries[0];
  fmt::print(stderr, "HONE_TEST_DRIVER is '{}', and the drivers are: {}\n", wanted,
             join(libraries, ", "));
  std::_Exit(1);
}

}  // namespace

const std::string& use_test_driver() {
  static const std::string library = [] {
#ifdef _WIN32
    return std::string();
#endif
    std::string chosen = choose_driver();
    if (chosen.empty()) return chosen;
    static const TempFolder folder;
    for (const auto& [name, value] : only_driver(chosen, folder.path()))
      os::set_environment(name, value);
    return chosen;
  }();
  return library;
}

std::map<std::string, std::string> only_driver(const std::string& library,
                                               const std::filesystem::path& folder) {
  make_folders(folder);
  std::ofstream(folder / "only.icd") << library << '\n';
  // Khronos's loader, which the CUDA toolkit has, takes only a folder, and some versions need the
  // slash.
  return {{"OCL_ICD_VENDORS", folder.string() + '/'}, {"OCL_ICD_FILENAMES", ""}};
}

}  // namespace hone::test
