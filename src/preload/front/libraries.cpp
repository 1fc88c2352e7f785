#include "preload/front/libraries.hpp"

#include <link.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>

// Where a function can end in a jump to another.
#if defined(__GLIBC__) && defined(__x86_64__)
#define HONE_DLSYM_VERSION "GLIBC_2.2.5"
#elif defined(__GLIBC__) && defined(__aarch64__)
#define HONE_DLSYM_VERSION "GLIBC_2.17"
#endif

namespace hone::preload {
namespace {

// The addresses where they are loaded.
std::atomic<void*> first_clblast = nullptr;
std::atomic<void*> first_loader = nullptr;

bool is_of_opencl(const char* name) {
  return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

// The C library's, or that of another preloaded library.
decltype(&dlsym) next_dlsym() {
#ifdef HONE_DLSYM_VERSION
  using Dlsym = decltype(&dlsym);
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) {
    next =
        reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", HONE_DLSYM_VERSION))(RTLD_NEXT, "dlsym");
  }
  return reinterpret_cast<Dlsym>(next.load());
#else
  return &dlsym;
#endif
}

void* symbol_in(const char* file, const char* name, int mode = RTLD_NOLOAD) {
  void* library = file != nullptr ? dlopen(file, RTLD_LAZY | mode) : nullptr;
  if (library == nullptr) return nullptr;
  void* symbol = next_dlsym()(library, name);
  if (mode == RTLD_NOLOAD) dlclose(library);
  return symbol;
}

void* unless_own(void* function) {
  return owner_of(function).dli_fbase == owner_of(&first_clblast).dli_fbase ? nullptr : function;
}

// The loader's list is locked during the callback, so that only copies a name.
void* find_in_any_library(const char* name) {
  struct Walk {
    int to_skip;
    std::array<char, PATH_MAX> file;
  };
  const auto copy_name = [](dl_phdr_info* library, size_t, void* data) {
    Walk& walk = *static_cast<Walk*>(data);
    if (walk.to_skip-- > 0) return 0;
    std::snprintf(walk.file.data(), walk.file.size(), "%s", library->dlpi_name);
    return 1;
  };
  for (int index = 0;; ++index) {
    Walk walk{index, {}};
    if (dl_iterate_phdr(copy_name, &walk) == 0) return nullptr;
    if (void* function = unless_own(symbol_in(walk.file.data(), name))) return function;
  }
}

// `offered` serves a caller that does not link the library, unless a copy is in use already.
Original resolve(const char* name, void* caller, void* offered = nullptr) {
  const bool is_opencl = is_of_opencl(name);
  std::atomic<void*>& first_copy = is_opencl ? first_loader : first_clblast;
  void* const global = next_dlsym()(RTLD_NEXT, name);
  void* function = global != nullptr ? global : unless_own(symbol_near(caller, name));
  if (function == nullptr) function = symbol_near(first_copy, name);
  if (function == nullptr) function = offered != nullptr ? offered : find_in_any_library(name);
  // A program that looked for it among its libraries, and found ours, has not loaded it.
  if (function == nullptr)
    function = symbol_in(is_opencl ? "libOpenCL.so.1" : "libclblast.so.1", name, RTLD_LOCAL);
  const Dl_info copy = owner_of(function);
  // The address is kept, so its library must stay when a plug-in goes.
  if (function != nullptr) dlopen(copy.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  dlerror();
  void* none = nullptr;
  first_copy.compare_exchange_strong(none, copy.dli_fbase);
  return {function, global != nullptr,
          function != nullptr && (is_opencl || first_copy == copy.dli_fbase)};
}

// Resolving takes tens of microseconds. What `find` says of a function holds for a page of calling
// code until a library is unloaded.
template <typename Find>
Original remembered(void* function, void* caller, Find find) {
  using Key = std::array<std::uint64_t, 3>;
  struct Answer {
    Key key{};
    Original original;
  };
  static thread_local std::array<Answer, 61> answers;
  Key key = {reinterpret_cast<std::uintptr_t>(function),
             reinterpret_cast<std::uintptr_t>(caller) / 4096};
  const auto count_unloads = [](dl_phdr_info* library, size_t, void* count) {
    *static_cast<std::uint64_t*>(count) = library->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(count_unloads, &key[2]);
  Answer& answer = answers[(key[0] + key[1]) % answers.size()];
  if (answer.key != key || answer.original.function == nullptr) answer = {key, find()};
  return answer.original;
}

// Our entry point in place of the library's, if calling it leads there. Some programs ask for each
// call anew.
[[maybe_unused, gnu::noinline]] void* entry_point_for(void* library, const char* name,
                                                      void* caller) {
  void* const function = next_dlsym()(library, name);
  if (function == nullptr) return nullptr;
  const auto choose = [&] {
    void* const own = symbol_near(&first_clblast, name);
    dlerror();
    if (own == nullptr || function == own) return Original{function};
    const Original original = resolve(name, caller, function);
    return Original{original.function == function && original.is_of_first_copy ? own : function};
  };
  return remembered(function, caller, choose).function;
}

}  // namespace

Dl_info owner_of(void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

void* symbol_near(void* address, const char* name) {
  return symbol_in(owner_of(address).dli_fname, name);
}

Original find_original(void* own, void* caller, std::atomic<void*>& known) {
  if (void* function = known) return {function, true, true};
  const Original found =
      remembered(own, caller, [&] { return resolve(owner_of(own).dli_sname, caller); });
  if (found.is_global && found.is_of_first_copy) known = found.function;
  return found;
}

}  // namespace hone::preload

#ifdef HONE_DLSYM_VERSION
// Bindings for other languages, and programs that open the OpenCL loader themselves, get functions
// from here, past the preloaded ones. All other questions go on by a jump, since the answer for
// RTLD_NEXT depends on the return address.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" void* dlsym(void* library, const char* name) noexcept {
  // Sanitizers ask with those two handles before their strncmp works.
  if (library != RTLD_DEFAULT && library != RTLD_NEXT &&
      (hone::preload::is_of_opencl(name) || std::strncmp(name, "CLBlast", 7) == 0 ||
       std::strncmp(name, "_ZN7clblast", 11) == 0)) {
    return hone::preload::entry_point_for(library, name, __builtin_return_address(0));
  }
  return hone::preload::next_dlsym()(library, name);
}
#endif
