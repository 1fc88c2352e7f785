// A program that does not link CLBlast.
//   preload_host PLUGIN WORD...    has the plug-in make those calls
//   preload_host each PLUGIN...    has each make its calls
//   preload_host bind LIBRARY...   calls each library as a binding for another language does
//   preload_host nobody LIBRARY    does so as another user, and again in a new program
//   preload_host signals           counts how often a signal to its process group arrives
#include <clblast_c.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

bool use_plugin(const char* file, int argc, char** argv) {
  void* plugin = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  return plugin != nullptr &&
         reinterpret_cast<int (*)(int, char**)>(dlsym(plugin, "make_calls"))(argc, argv) == 0 &&
         dlclose(plugin) == 0;
}

void bind(const char* file) {
  auto* swap =
      reinterpret_cast<decltype(&CLBlastSswap)>(dlsym(dlopen(file, RTLD_NOW), "CLBlastSswap"));
  std::printf("%d ", -swap(0, nullptr, 0, 0, nullptr, 0, 0, nullptr, nullptr));
}

// Real-time signals queue up, and the lowest comes first. The second goes to the parent alone.
void count_signals() {
  sigset_t both;
  sigemptyset(&both);
  sigaddset(&both, SIGRTMIN);
  sigaddset(&both, SIGRTMIN + 1);
  sigprocmask(SIG_BLOCK, &both, nullptr);
  const pid_t parent = getppid();
  if (fork() == 0) {
    kill(0, SIGRTMIN);
    kill(parent, SIGRTMIN + 1);
    _exit(0);
  }
  int count = 0;
  while (sigwaitinfo(&both, nullptr) == SIGRTMIN) ++count;
  std::printf("%d", count);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argv[1];
  if (mode == "signals") {
    count_signals();
  } else if (mode == "nobody") {
    // The library and the copy are opened first, since that user may not reach their folder.
    const auto by_descriptor = [](const char* file) {
      return "/proc/self/fd/" + std::to_string(open(file, O_RDONLY));
    };
    const std::string self = by_descriptor(argv[0]);
    const std::string copy = by_descriptor(argv[2]);
    setenv("LD_PRELOAD", by_descriptor(getenv("LD_PRELOAD")).c_str(), 1);
    dlopen(argv[2], RTLD_NOW);
    if (setgid(65534) != 0 || setuid(65534) != 0) return 1;
    bind(argv[2]);
    std::fflush(stdout);
    return execl(self.c_str(), "host", "bind", copy.c_str(), nullptr);
  } else if (mode == "each" || mode == "bind") {
    for (int i = 2; i < argc; ++i) {
      if (mode == "bind") bind(argv[i]);
      if (mode == "each" && !use_plugin(argv[i], 0, nullptr)) return 1;
    }
  } else {
    // Twice, so that the second time finds whatever the first has left behind.
    for (int round = 0; round < 2; ++round) {
      if (!use_plugin(argv[1], argc - 1, argv + 1)) return 1;
    }
  }
}
