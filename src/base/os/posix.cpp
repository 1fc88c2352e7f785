#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/mailbox.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

#ifndef __linux__
extern char** environ;
#endif

namespace hone::os {
namespace {

std::atomic<int> received_signal = 0;

template <typename Call>
auto retrying(Call call) {
  while (true) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = retrying([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::string read_some(int descriptor) {
  std::array<char, 16384> block;
  const ssize_t count = retrying([&] { return ::read(descriptor, block.data(), block.size()); });
  return {block.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

// Both ends close when a child starts, unless they are handed to it.
std::array<int, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  return ends;
}

// On Android and under qemu, posix_spawn succeeds for a missing program, whose status is then 127.
void require_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr) return;
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder : split(is_path ? "." : path, ':')) {
    if (::access((std::filesystem::path(folder) / name).c_str(), F_OK) == 0) return;
  }
  throw Error("cannot start {}: {}", name, std::strerror(ENOENT));
}

}  // namespace

File::File(std::filesystem::path path)
    : path_(std::move(path)),
      handle_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (handle_ < 0) fail_to_write(path_);
}

File::~File() {
  ::close(static_cast<int>(handle_));
}

void File::append(std::string_view bytes) {
  if (!write_all(static_cast<int>(handle_), bytes)) fail_to_write(path_);
}

void File::truncate(std::uint64_t size) {
  if (::ftruncate(static_cast<int>(handle_), static_cast<off_t>(size)) != 0) fail_to_write(path_);
}

void File::sync() {
#ifdef __APPLE__
  // There fsync leaves the data in the drive's cache. Not every file system offers more.
  if (::fcntl(static_cast<int>(handle_), F_FULLFSYNC) == 0) return;
#endif
  if (retrying([&] { return ::fsync(static_cast<int>(handle_)); }) != 0) fail_to_write(path_);
}

FileLock::FileLock(const std::filesystem::path& path)
    : handle_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  // Another user's lock file can still be locked, if not written.
  if (handle_ < 0 && errno == EACCES && std::filesystem::exists(path)) {
    handle_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  }
  if (handle_ < 0) fail_to_write(path);
}

FileLock::~FileLock() {
  ::close(static_cast<int>(handle_));
}

bool FileLock::try_lock() {
  // Some cluster file systems have no locks, which must not stop a run.
  return ::flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

struct Process::Handles {
  pid_t id = 0;
  int input = -1;
  int output = -1;
  std::optional<int> status;
};

Process::Process(const std::vector<std::string>& command, Errors errors)
    : handles_(std::make_unique<Handles>()) {
  require_program(command.at(0));
  std::signal(SIGPIPE, SIG_IGN);
  const auto input = make_pipe();
  const auto output = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  if (errors == Errors::kToOutput) {
    posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
  } else if (errors == Errors::kDiscard) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const int error = posix_spawnp(&handles_->id, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  ::close(input[0]);
  ::close(output[1]);
  if (error != 0) {
    ::close(input[1]);
    ::close(output[0]);
    throw Error("cannot start {}: {}", command[0], std::strerror(error));
  }
  handles_->input = input[1];
  handles_->output = output[0];
}

Process::~Process() {
  kill();
  close_input();
  wait();
  ::close(handles_->output);
}

bool Process::write(std::string_view bytes) {
  return write_all(handles_->input, bytes);
}

void Process::close_input() {
  if (handles_->input >= 0) ::close(std::exchange(handles_->input, -1));
}

std::string Process::read() {
  return read_some(handles_->output);
}

void Process::kill() {
  if (handles_->status) return;
  // A child with a ParentChannel leads a group, which also holds a driver's linker.
  ::kill(-handles_->id, SIGKILL);
  ::kill(handles_->id, SIGKILL);
}

int Process::wait() {
  if (!handles_->status) {
    int status = 0;
    retrying([&] { return ::waitpid(handles_->id, &status, 0); });
    handles_->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return *handles_->status;
}

ParentChannel::ParentChannel() : output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
  const int input = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  // In a group of its own, Ctrl-C reaches only the parent, which decides what to do.
  ::setpgid(0, 0);
  // Slurm and systemd send SIGTERM to every process, and that must not pass for a driver's crash.
  // Blocked rather than ignored, since compilers install handlers of their own.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::thread([input, lines = lines_] {
    for_each_line([&] { return read_some(input); },
                  [&](std::string line) { lines->put(std::move(line)); });
    ::kill(-::getpid(), SIGKILL);
    ::_exit(0);
  }).detach();
}

void ParentChannel::send(std::string_view bytes) const {
  write_all(static_cast<int>(output_), bytes);
}

std::filesystem::path own_program() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data());
#else
  // Where Android forbids running an app's files, Termux has the system's linker run them.
  if (const char* path = std::getenv("TERMUX_EXEC__PROC_SELF_EXE")) return path;
  // The link, not its target: it still works after the program has been rebuilt or moved.
  return "/proc/self/exe";
#endif
}

std::size_t core_count() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&cores));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t memory_bytes() {
  const auto physical =
      static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return std::min(physical, control_group_memory().value_or(physical));
}

std::optional<std::size_t> error_terminal_width() {
  winsize size{};
  if (::isatty(STDERR_FILENO) == 0 || ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  return size.ws_col > 0 ? size.ws_col : 80;
}

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int received) { received_signal = received; });
  }
}

int stop_signal() {
  return received_signal;
}

void set_environment(const std::string& name, const std::string& value) {
  ::setenv(name.c_str(), value.c_str(), 1);
}

SharedLibrary::SharedLibrary(const std::string& name_or_path)
    : handle_(::dlopen(name_or_path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Error("{}", ::dlerror());
}

std::filesystem::path file_of_code(const void* function) {
  Dl_info found{};
  return ::dladdr(function, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "";
}

void* SharedLibrary::symbol(const std::string& name) const {
  return ::dlsym(handle_, name.c_str());
}

std::vector<std::string> SharedLibrary::file_names(const std::string& stem) {
#ifdef __APPLE__
  // Homebrew's folders are not among those that the system searches.
  const std::string name = "lib" + stem + ".dylib";
  return {name, "/opt/homebrew/lib/" + name, "/usr/local/lib/" + name};
#else
  return {"lib" + stem + ".so.1", "lib" + stem + ".so"};
#endif
}

}  // namespace hone::os
