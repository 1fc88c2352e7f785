#include "tuner/commands/application/watched_program.hpp"

#include "base/error.hpp"

#ifdef __linux__

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/files.hpp"
#include "base/os/process.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;
using preload::CallLog;

fs::path preloaded_library() {
  const fs::path programs = fs::canonical(os::own_program()).parent_path();
  const fs::path installed =
      (programs / HONE_PRELOAD_FOLDER / HONE_PRELOAD_FILE).lexically_normal();
  for (const fs::path& file : {programs / HONE_PRELOAD_FILE, installed}) {
    if (fs::exists(file)) return file;
  }
  throw Error("{} is missing; install Hone again", installed.string());
}

std::string in_front_of(const char* variable, const std::string& first) {
  const char* rest = std::getenv(variable);
  return rest == nullptr || *rest == '\0' ? first : first + ':' + rest;
}

// Not 0, 1 or 2: a stream that the caller has closed stays closed for the program. Root's
// programs inherit it, since they may start others as a user who cannot open it.
int make_log_file() {
  const int first = memfd_create("hone-calls", MFD_CLOEXEC);
  const int file = fcntl(first, geteuid() == 0 ? F_DUPFD : F_DUPFD_CLOEXEC, 10);
  if (file < 0 || ftruncate(file, sizeof(CallLog)) != 0) {
    throw Error("cannot make the log of calls: {}", std::strerror(errno));
  }
  close(first);
  return file;
}

// All but those that stop and continue a job, which reach the program from the terminal.
sigset_t passed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, number);
  return signals;
}

sigset_t only_signal(int number) {
  sigset_t signal;
  sigemptyset(&signal);
  sigaddset(&signal, number);
  return signal;
}

// A signal does not tell whether it went to this process alone, or to its whole group and so to the
// program as well. A further process of the group does: it answers whether it has the signal too.
// Returns the socket to ask it on, and ends when that closes.
int start_witness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return -1;
  const std::size_t command_length = read_file("/proc/self/cmdline", 64 * kMebibyte).size();
  if (fork() != 0) {
    close(ends[1]);
    return ends[0];
  }
  close(ends[0]);
  // A signal for whatever is named hone must pass it by.
  prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, 0, command_length);
  // A service manager signals one process after another.
  const timespec patience{0, 50'000'000};
  for (char number = 0; read(ends[1], &number, 1) == 1;) {
    const sigset_t signal = only_signal(number);
    const bool has_it = sigtimedwait(&signal, nullptr, &patience) > 0;
    send(ends[1], &has_it, 1, MSG_NOSIGNAL);
  }
  _exit(0);
}

// Sets `error` if the program cannot be started.
pid_t start_program(const std::vector<std::string>& command, const Variables& variables,
                    int& witness, int& error) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  std::array<int, 2> errors{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, errors.data()) != 0)
    throw Error("cannot make a pipe: {}", std::strerror(errno));

  const sigset_t signals = passed_signals();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);
  // While this one is ignored, there is no status to wait for.
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start {}: {}", command[0], std::strerror(errno));
  if (child == 0) {
    // The one signal that cannot be passed on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Until the witness stands, a signal that the program sent to its group would reach it twice.
    close(errors[0]);
    if (char go = 0; read(errors[1], &go, 1) != 1) _exit(126);
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    for (const auto& [name, value] : variables) {
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
    }
    execvp(words[0], words.data());
    const int cause = errno;
    _exit(write(errors[1], &cause, sizeof cause) > 0 && cause == ENOENT ? 127 : 126);
  }
  close(errors[1]);
  witness = start_witness();
  send(errors[0], "", 1, MSG_NOSIGNAL);
  if (read(errors[0], &error, sizeof error) <= 0) error = 0;
  close(errors[0]);
  return child;
}

int wait_passing_signals(pid_t child, int witness) {
  const sigset_t signals = passed_signals();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    if (sigwaitinfo(&signals, &info) < 0 || info.si_signo == SIGCHLD) continue;
    const char number = static_cast<char>(info.si_signo);
    bool went_to_group = false;
    if (send(witness, &number, 1, MSG_NOSIGNAL) == 1) recv(witness, &went_to_group, 1, 0);
    if (went_to_group && getpgid(child) == getpgrp()) continue;
    // A terminal's hang-up goes to the session's leader alone.
    const bool was_sent = info.si_code <= SI_USER && info.si_pid != child;
    if (was_sent || (number == SIGHUP && getsid(0) == getpid())) kill(child, info.si_signo);
  }
  close(witness);
  return status;
}

}  // namespace

Variables preloading_variables() {
  const fs::path library = preloaded_library();
  if (library.string().find(':') != std::string::npos) {
    throw Error("cannot preload {}: its path has a colon", library.string());
  }
  // A program with the address sanitizer otherwise insists that no library comes before that one's.
  Variables variables = {{"ASAN_OPTIONS", in_front_of("ASAN_OPTIONS", "verify_asan_link_order=0")}};
  // A blank parts the files of LD_PRELOAD, but not the folders that they are searched in.
  const bool has_blank = library.string().find(' ') != std::string::npos;
  variables["LD_PRELOAD"] =
      in_front_of("LD_PRELOAD", has_blank ? HONE_PRELOAD_FILE : library.string());
  if (has_blank)
    variables["LD_LIBRARY_PATH"] = in_front_of("LD_LIBRARY_PATH", library.parent_path().string());
  return variables;
}

void lock_folder_of(const fs::path& file) {
  flock(open(fs::weakly_canonical(fs::absolute(file)).parent_path().c_str(), O_RDONLY | O_CLOEXEC),
        LOCK_EX);
}

Watched watch_program(const std::vector<std::string>& command, Variables variables,
                      bool has_warned) {
  const int file = make_log_file();
  void* memory = mmap(nullptr, sizeof(CallLog), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) throw Error("cannot map the log of calls: {}", std::strerror(errno));
  CallLog& log = *static_cast<CallLog*>(memory);
  log.mark = CallLog::kMark;
  log.has_warned = has_warned;
  // By path, since programs close the descriptors that they inherit.
  variables[preload::kLogVariable] = fmt::format("/proc/{}/fd/{}", getpid(), file);

  int error = 0;
  const Stopwatch running;
  int witness = -1;
  const pid_t child = start_program(command, variables, witness, error);
  const int status = wait_passing_signals(child, witness);
  if (error != 0) {
    fmt::print(stderr, "hone: cannot start {}: {}\n", printable(command[0]), std::strerror(error));
  }
  Watched program;
  program.seconds = running.seconds();
  program.has_started = error == 0;
  program.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  program.status = WIFSIGNALED(status) ? 128 + program.signal : WEXITSTATUS(status);
  if (log.calls > 0)
    log.for_each([&](const preload::Tally& tally) { program.tallies.push_back(tally); });
  program.log = &log;
  return program;
}

int end_like(const Watched& program) {
  if (program.signal == 0) return program.status;
  // A core file of this process would replace the program's.
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::signal(program.signal, SIG_DFL);
  const sigset_t signal = only_signal(program.signal);
  sigprocmask(SIG_UNBLOCK, &signal, nullptr);
  std::raise(program.signal);
  return program.status;
}

}  // namespace hone

#else

namespace hone {

Variables preloading_variables() {
  throw Error("this command needs Linux; elsewhere, use hone-db export --format overrides");
}

void lock_folder_of(const std::filesystem::path&) {}

Watched watch_program(const std::vector<std::string>&, Variables, bool) {
  return {};
}

int end_like(const Watched& program) {
  return program.status;
}

}  // namespace hone

#endif
