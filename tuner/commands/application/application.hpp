#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The commands that run an application with the preloaded library in front of CLBlast. Each ends as
// the application did, or throws an Error before starting it.
namespace hone {

struct ApplicationOptions {
  std::vector<std::string> command;
  std::filesystem::path out = "calls.csv";  // of record, like `fresh`
  bool fresh = false;
  std::filesystem::path results = "results";  // of run, like the rest
  bool serve_all = false;
  bool report = false;
  bool print_environment = false;
};

int record_application(const ApplicationOptions& options);
int run_application(const ApplicationOptions& options);

}  // namespace hone
