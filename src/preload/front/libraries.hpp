#pragma once

#include <dlfcn.h>

#include <atomic>

// Finds the functions that the loader would have bound without this library. A process may hold
// several copies of CLBlast, such as one for each plug-in. Calls are served for the first that is
// used. Any copy of the OpenCL loader counts as the first, since all lead to the same drivers.
namespace hone::preload {

Dl_info owner_of(void* address);
// The symbol among a library's own and those of the libraries that it needs.
void* symbol_near(void* address, const char* name);

struct Original {
  void* function = nullptr;  // null if the process has none
  bool is_global = false;    // all callers get it
  bool is_of_first_copy = false;
};

// The function of the same name as `own`, for the code at `caller`. `known` keeps it, if it is
// the same for all callers.
Original find_original(void* own, void* caller, std::atomic<void*>& known);

}  // namespace hone::preload
