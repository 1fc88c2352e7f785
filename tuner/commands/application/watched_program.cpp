#include "tuner/commands/application/watched_program.hpp"

#include "base/error.hpp"

#ifdef __linux__

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/os/process.hpp"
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

// Not 0, 1 or 2: a stream that the caller has closed stays closed for the program.
int make_log_file() {
  const int first = memfd_create("hone-calls", MFD_CLOEXEC);
  const int file = fcntl(first, F_DUPFD_CLOEXEC, 3);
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

// Sets `error` if the program cannot be started.
pid_t start_program(const std::vector<std::string>& command, const Variables& variables,
                    int& error) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  std::array<int, 2> errors{};
  if (pipe2(errors.data(), O_CLOEXEC) != 0)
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
  if (read(errors[0], &error, sizeof error) <= 0) error = 0;
  close(errors[0]);
  return child;
}

int wait_passing_signals(pid_t child) {
  const sigset_t signals = passed_signals();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    if (sigwaitinfo(&signals, &info) < 0 || info.si_signo == SIGCHLD) continue;
    // The terminal signals the whole job, except that a hang-up goes to the session's leader.
    const bool was_sent = info.si_code <= SI_USER && info.si_pid != child;
    if (was_sent || (info.si_signo == SIGHUP && getsid(0) == getpid())) kill(child, info.si_signo);
  }
  return status;
}

}  // namespace

Variables preloading_variables() {
  const fs::path library = preloaded_library();
  if (library.string().find(':') != std::string::npos) {
    throw Error("cannot preload {}: its path has a colon", library.string());
  }
  if (library.string().find(' ') == std::string::npos) {
    return {{"LD_PRELOAD", in_front_of("LD_PRELOAD", library.string())}};
  }
  // A blank parts the files of LD_PRELOAD, but not the folders that they are searched in.
  return {{"LD_PRELOAD", in_front_of("LD_PRELOAD", HONE_PRELOAD_FILE)},
          {"LD_LIBRARY_PATH", in_front_of("LD_LIBRARY_PATH", library.parent_path().string())}};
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
  const int status = wait_passing_signals(start_program(command, variables, error));
  if (error != 0) {
    fmt::print(stderr, "hone: cannot start {}: {}\n", printable(command[0]), std::strerror(error));
  }
  Watched program;
  program.has_started = error == 0;
  program.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  program.status = WIFSIGNALED(status) ? 128 + program.signal : WEXITSTATUS(status);
  if (log.calls > 0)
    log.for_each([&](const preload::Tally& tally) { program.tallies.push_back(tally); });
  program.calls = log.calls;
  program.failed_products = log.failed_products;
  program.winners_applied = log.winners_applied;
  program.has_warned = log.has_warned;
  return program;
}

int end_like(const Watched& program) {
  if (program.signal == 0) return program.status;
  // A core file of this process would replace the program's.
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::signal(program.signal, SIG_DFL);
  sigset_t signal;
  sigemptyset(&signal);
  sigaddset(&signal, program.signal);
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

Watched watch_program(const std::vector<std::string>&, Variables, bool) {
  return {};
}

int end_like(const Watched& program) {
  return program.status;
}

}  // namespace hone

#endif
