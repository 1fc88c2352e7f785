#include "preload/front/front.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

namespace hone::preload {
namespace {

thread_local int entry_depth = 0;
CallLog* process_log = nullptr;
Server* process_server = nullptr;

Dl_info owner_of(void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

Dl_info own_library() {
  return owner_of(reinterpret_cast<void*>(&owner_of));
}

// A plug-in's libraries are outside the global scope that RTLD_NEXT searches.
void* find_in_plugins(const char* name) {
  link_map* loaded = nullptr;
  dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &loaded);
  for (; loaded != nullptr; loaded = loaded->l_next) {
    void* library = dlopen(loaded->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    void* function = dlsym(library, name);
    dlclose(library);
    if (function != nullptr && owner_of(function).dli_fbase != own_library().dli_fbase) {
      return function;
    }
  }
  return nullptr;
}

void* find_by_name(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  if (function == nullptr) function = find_in_plugins(name);
  // A program that looked for CLBlast among its libraries, and found ours, has not loaded it.
  if (function == nullptr) {
    void* library = dlopen("libclblast.so.1", RTLD_LAZY);
    if (library != nullptr) function = dlsym(library, name);
  }
  // The address is kept, so its library must stay when the plug-in goes.
  if (function != nullptr) dlopen(owner_of(function).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  dlerror();
  return function;
}

CallLog* open_log(const char* path) {
  const int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
  if (file < 0) return nullptr;
  struct stat status {};
  void* memory = MAP_FAILED;
  if (fstat(file, &status) == 0 && status.st_size == sizeof(CallLog)) {
    memory = mmap(nullptr, sizeof(CallLog), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  close(file);
  auto* log = static_cast<CallLog*>(memory);
  return memory != MAP_FAILED && log->mark == CallLog::kMark ? log : nullptr;
}

Server* load_server(const char* results) {
  const char* own = own_library().dli_fname;
  const char* slash = std::strrchr(own, '/');
  const int folder_length = slash == nullptr ? 0 : static_cast<int>(slash + 1 - own);
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s%s", folder_length, own, HONE_SERVER_FILE);
  void* module = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  void* start = module == nullptr ? nullptr : dlsym(module, kStartServerName);
  if (start == nullptr) {
    if (process_log == nullptr || !process_log->has_warned.exchange(true)) {
      std::fprintf(stderr, "hone: warning: every call is left to CLBlast: %s\n", dlerror());
    }
    return nullptr;
  }
  auto* apply = reinterpret_cast<OverrideFunction*>(find_by_name("CLBlastOverrideParameters"));
  return reinterpret_cast<StartServer*>(start)(results, process_log, apply);
}

void start_process() {
  if (const char* path = std::getenv(kLogVariable)) process_log = open_log(path);
  const char* results = std::getenv(kResultsVariable);
  if (results != nullptr && *results != '\0') process_server = load_server(results);
}

}  // namespace

void* find_original(void* own) {
  return find_by_name(owner_of(own).dli_sname);
}

Entry::Entry() {
  if (entry_depth++ > 0) return;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_process);
  log = process_log;
  server = process_server;
}

Entry::~Entry() {
  --entry_depth;
}

}  // namespace hone::preload
