// The other end of the process tests. Its first argument says how it behaves.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/os/file.hpp"
#include "base/os/process.hpp"

namespace {

namespace os = hone::os;

// Longer than any test waits, and yet a failed test leaves nothing running for good.
void hang() {
  std::this_thread::sleep_for(std::chrono::seconds(100));
}

void say(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// Answers each line with itself, while printing as a driver might.
void serve() {
  os::ParentChannel channel;
  while (true) {
    const std::string line = channel.receive_line();
    say("noise\n");
    if (line == "hang") hang();
    if (line == "terminate") std::raise(SIGTERM);
    if (line == "crash") *static_cast<volatile char*>(std::getenv("HONE_NEVER_SET")) = 0;
    channel.send(line + '\n');
  }
}

// Holds the lock for as long as it lives, which is how a test sees that it has ended.
void hold(const std::string& file) {
  const os::ParentChannel channel;
  os::FileLock lock(file);
  channel.send(lock.try_lock() ? "held\n" : "refused\n");
  hang();
}

void start_holder(const std::string& file) {
  os::Process holder({os::own_program().string(), "hold", file}, os::Process::Errors::kDiscard);
  say(holder.read());
  std::getchar();
  // As a crash would, with no destructor to kill the child.
  std::_Exit(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string& mode = words.at(0);
  if (mode == "serve") serve();
  if (mode == "hold") hold(words.at(1));
  if (mode == "start-holder") start_holder(words.at(1));
  if (mode == "environment") say(std::getenv(words.at(1).c_str()));
  if (mode == "echo") {
    for (std::size_t i = 1; i < words.size(); ++i) say(words[i] + '\0');
  }
  if (mode != "fail") return 0;
  say("out\n");
  std::fputs("err\n", stderr);
  return 7;
}
