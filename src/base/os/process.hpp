#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/mailbox.hpp"

namespace hone::os {

// A child process whose standard input and output are pipes to this one. No shell is involved.
class Process {
 public:
  enum class Errors {
    kDiscard,   // standard error goes nowhere
    kToOutput,  // it is mixed into the output
    kInherit,
  };

  // The first word is the program, searched on PATH. Throws an Error if it cannot be started.
  Process(const std::vector<std::string>& command, Errors errors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills the child if it still runs.
  ~Process();

  // False if the child no longer reads.
  bool write(std::string_view bytes);
  void close_input();

  // Waits for the next bytes; empty at the end. May run on another thread than the other calls.
  std::string read();

  // Also ends the processes that the child started. Does not wait.
  void kill();

  // The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

struct Finished {
  int status = 0;
  std::string output;
};

// Runs a command to its end, with no input.
Finished run(const std::vector<std::string>& command,
             Process::Errors errors = Process::Errors::kToOutput);

// The child's end of the pipes. Making it moves them off the standard streams, where a driver
// might print or read. The process ends at once when its parent goes, whatever it is doing.
class ParentChannel {
 public:
  ParentChannel();

  void send(std::string_view bytes) const;
  // Waits for the next line.
  std::string receive_line() { return lines_->take(); }

 private:
  std::intptr_t output_;
  // Shared with the thread that reads, which outlives this object.
  std::shared_ptr<Mailbox<std::string>> lines_ = std::make_shared<Mailbox<std::string>>();
};

std::filesystem::path own_program();

}  // namespace hone::os
