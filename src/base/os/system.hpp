#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone::os {

// The cores that this process may use.
std::size_t core_count();

// Physical memory, or the limit of a container, Slurm job or systemd unit if that is less.
std::uint64_t memory_bytes();
// The lowest limit on this process's Linux control group and those above it. Tests set `root`.
std::optional<std::uint64_t> control_group_memory(const std::filesystem::path& root = "/");

// Throws an Error that says what to do if there is none.
std::filesystem::path temporary_folder();

// Writes to standard error, and does not mind if nobody reads that any more.
void write_error(std::string_view text);

// The columns of the terminal that standard error goes to, if it is one.
std::optional<std::size_t> error_terminal_width();

// From now on Ctrl-C and a request to terminate only set stop_signal().
void catch_stop_signals();
// SIGINT or SIGTERM once one has come, else 0.
int stop_signal();

void set_environment(const std::string& name, const std::string& value);

// The loaded library or program that holds this function. Empty if the system does not tell.
std::filesystem::path file_of_code(const void* function);

// A shared library, loaded for the rest of the process.
class SharedLibrary {
 public:
  // Throws an Error with the loader's reason.
  explicit SharedLibrary(const std::string& name_or_path);

  // Null if the library lacks it.
  void* symbol(const std::string& name) const;

  // What the library `stem` is called on this system, such as "libclblast.so.1".
  static std::vector<std::string> file_names(const std::string& stem);

 private:
  void* handle_;
};

}  // namespace hone::os
