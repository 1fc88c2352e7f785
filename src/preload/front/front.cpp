#include "preload/front/front.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "preload/front/libraries.hpp"

namespace hone::preload {
namespace {

thread_local int entry_depth = 0;
CallLog* process_log = nullptr;
Server* process_server = nullptr;
thread_local void* first_original = nullptr;

CallLog* map_log(int file) {
  struct stat status {};
  if (fstat(file, &status) != 0 || status.st_size != sizeof(CallLog)) return nullptr;
  void* memory = mmap(nullptr, sizeof(CallLog), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  auto* log = static_cast<CallLog*>(memory);
  return memory != MAP_FAILED && log->mark == CallLog::kMark ? log : nullptr;
}

// As the process starts, since it may become another user, who cannot open the path. One that
// starts as another user has inherited the descriptor that the path ends with.
[[gnu::constructor]] void open_log() {
  const char* path = std::getenv(kLogVariable);
  const char* slash = path != nullptr ? std::strrchr(path, '/') : nullptr;
  if (slash == nullptr || process_log != nullptr) return;
  const int old_error = errno;
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
  process_log = map_log(file >= 0 ? file : static_cast<int>(std::strtol(slash + 1, nullptr, 10)));
  if (file >= 0) close(file);
  errno = old_error;
}

void start_server() {
  CallLog* log = shared_log();
  const char* results = std::getenv(kResultsVariable);
  if (results == nullptr || *results == '\0') return;
  void* start = load_module(HONE_SERVER_FILE, kStartServerName, "every call is left to CLBlast");
  if (start == nullptr) return;
  void* apply = symbol_near(first_original, "CLBlastOverrideParameters");
  process_server = reinterpret_cast<StartServer*>(start)(
      results, owner_of(first_original).dli_fname, log, reinterpret_cast<OverrideFunction*>(apply));
}

}  // namespace

CallLog* shared_log() {
  // Another library's constructor may call us before ours has run.
  open_log();
  return process_log;
}

void* load_module(const char* file, const char* function, const char* otherwise) {
  const char* own = owner_of(&process_log).dli_fname;
  const char* slash = std::strrchr(own, '/');
  const int folder_length = slash == nullptr ? 0 : static_cast<int>(slash + 1 - own);
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s%s", folder_length, own, file);
  void* module = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  void* found = module != nullptr ? dlsym(module, function) : nullptr;
  if (found == nullptr && (process_log == nullptr || !process_log->has_warned.exchange(true)))
    std::fprintf(stderr, "hone: warning: %s: %s\n", otherwise, dlerror());
  return found;
}

Entry::Entry(void* own, void* caller, std::atomic<void*>& known) {
  const Original found = find_original(own, caller, known);
  original = found.function;
  if (entry_depth++ > 0) return;
  if (found.is_of_first_copy) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    first_original = original;
    pthread_once(&once, start_server);
    server = process_server;
  }
  log = process_log;
}

Entry::~Entry() {
  --entry_depth;
}

}  // namespace hone::preload
