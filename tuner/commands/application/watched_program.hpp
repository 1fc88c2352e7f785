#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "preload/call_log.hpp"

namespace hone {

// An empty value removes the variable.
using Variables = std::map<std::string, std::string>;

// What puts the preloaded library in front of CLBlast and OpenCL, beside whatever is preloaded
// already.
Variables preloading_variables();

// What a program and its children asked of CLBlast and OpenCL.
struct Watched {
  std::vector<preload::Tally> tallies;
  const preload::CallLog* log = nullptr;
  double seconds = 0;
  bool has_started = false;
  int status = 0;  // as a shell gives it
  int signal = 0;  // that ended it, if any
};

// Runs the program on this process's streams, and passes signals on to it. They stay blocked
// afterwards, so that a second Ctrl-C cannot cut the record short.
Watched watch_program(const std::vector<std::string>& command, Variables variables,
                      bool has_warned);

// Waits until no other record is writing there, and keeps them out until this process ends.
void lock_folder_of(const std::filesystem::path& file);

// Dies by the program's signal, or returns its exit status.
int end_like(const Watched& program);

}  // namespace hone
