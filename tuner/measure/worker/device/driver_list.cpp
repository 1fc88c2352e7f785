#include "tuner/measure/worker/device/driver_list.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// Each driver's library, and what lists it, by the rules of ocl-icd and of Khronos's loader.
std::map<std::string, std::string> listed_drivers() {
  namespace fs = std::filesystem;
#ifdef __ANDROID__
  const std::string system_list = variable("PREFIX") + "/etc/OpenCL/vendors";
#else
  const std::string system_list = "/etc/OpenCL/vendors";
#endif
  const fs::path folder = variable("OPENCL_VENDOR_PATH", system_list);
  const fs::path chosen = variable("OCL_ICD_VENDORS", folder.string());
  std::map<std::string, std::string> drivers;
  const auto read = [&](const fs::path& file) {
    std::string library;
    if (file.extension() == ".icd" && std::getline(std::ifstream(file), library)) {
      drivers.emplace(trim(library), file.string());
    }
  };
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(chosen, error)) read(entry);
  if (chosen.extension() == ".icd") {
    read(chosen.has_parent_path() || !fs::exists(folder / chosen, error) ? chosen
                                                                         : folder / chosen);
  } else if (error && chosen != folder) {
    drivers.emplace(chosen.string(), "OCL_ICD_VENDORS");
  }
#ifndef _WIN32
  for (const std::string& library : split(variable("OCL_ICD_FILENAMES"), ':')) {
    if (!library.empty()) drivers.emplace(library, "OCL_ICD_FILENAMES");
  }
#endif
  return drivers;
}

}  // namespace

std::vector<std::string> explain_missing_drivers(std::size_t platforms_found) {
  const std::map<std::string, std::string> drivers = listed_drivers();
  std::vector<std::string> reasons;
  if (drivers.size() <= platforms_found) return reasons;
  for (const auto& [library, list] : drivers) {
    try {
      const os::SharedLibrary loaded(library);
      if (platforms_found > 0) continue;
      reasons.push_back(fmt::format(
          "the driver {} loads, but offers no platform; is its hardware there, and may you use it?",
          library));
    } catch (const Error& error) {
      reasons.push_back(
          fmt::format("the driver that {} names fails to load: {}", list, error.what()));
    }
  }
  return reasons;
}

}  // namespace hone
