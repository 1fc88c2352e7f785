#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The commands that run an application with the preloaded library in front of CLBlast. Each ends as
// the application did, or throws an Error before starting it.
namespace hone {

struct ApplicationOptions {
  std::vector<std::string> command;
  std::filesystem::path out = "calls.csv";  // of record, like the next two
  bool fresh = false;
  std::vector<std::string> kernels;           // to capture, into the folder `out`
  std::filesystem::path results = "results";  // of run, like the rest
  bool serve_all = false;
  bool report = false;
  bool print_environment = false;
};

int record_application(const ApplicationOptions& options);
int run_application(const ApplicationOptions& options);

// What the two share.
struct Watched;

inline constexpr const char* kNoCallSeen =
    "hone: no call of CLBlast was seen; the program may not have used it, may have it linked in "
    "statically, may be set-user-ID, or may have dropped LD_PRELOAD\n";

void require_program(const ApplicationOptions& options, const char* command);
// The calls that the table of products leaves out.
std::string remarks_on(const Watched& program);

}  // namespace hone
