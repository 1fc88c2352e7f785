#pragma once

#include <atomic>

#include "preload/call_log.hpp"

// The types of CLBlast's interfaces. Their names are part of the C++ functions' symbols.
namespace clblast {

enum class StatusCode { kSuccess = 0, kNotImplemented = -1024 };
enum class Layout { kRowMajor = 101, kColMajor };
enum class Transpose { kNo = 111, kYes, kConjugate };
enum class Triangle;
enum class Diagonal;
enum class Side;
enum class KernelMode;
enum class Precision;

}  // namespace clblast

namespace hone::preload {

// Null without the wrapper.
CallLog* shared_log();

// A function of a library that lies beside this one. Without it, null and a warning.
void* load_module(const char* file, const char* function, const char* otherwise);

// One call of an entry point, from the code at `caller`.
struct Site {
  const char* routine;
  void* caller;
};

// A call on its way to the library. The library's C functions call its C++ ones, which may be ours
// again, and within such an inner call there is neither a log nor a server.
class Entry {
 public:
  Entry(void* own, void* caller, std::atomic<void*>& known);
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry();

  void* original = nullptr;  // null if the process has no CLBlast
  CallLog* log = nullptr;
  Server* server = nullptr;
};

// `Own` is our function that stands in front of the library's.
template <auto* Own>
class EntryOf : public Entry {
 public:
  // What the library computes, and how much scratch memory it needs, depend on the winners. So they
  // go in first, for the queue or device among the arguments.
  template <typename... Arguments>
  explicit EntryOf(const Site& site, const Arguments&... arguments)
      : Entry(reinterpret_cast<void*>(Own), site.caller, known) {
    if (server != nullptr) (apply_winners(arguments), ...);
  }

  template <typename... Arguments>
  clblast::StatusCode call_library(Arguments&... arguments) const {
    if (original == nullptr) return clblast::StatusCode::kNotImplemented;
    return reinterpret_cast<decltype(Own)>(original)(arguments...);
  }

 private:
  void apply_winners(const auto&) const {}
  void apply_winners(cl_device_id device) const { server->apply_winners(device); }
  void apply_winners(cl_command_queue* queue) const {
    if (queue != nullptr && *queue != nullptr) server->apply_winners(*queue);
  }

  static constinit inline std::atomic<void*> known = nullptr;
};

template <auto* Own, typename... Arguments>
clblast::StatusCode pass(const Site& site, Arguments&... arguments) {
  return EntryOf<Own>(site, arguments...).call_library(arguments...);
}

}  // namespace hone::preload
