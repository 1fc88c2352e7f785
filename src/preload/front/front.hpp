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

// The library's function of the same name as one of ours. Null if the process has none.
void* find_original(void* own);

// Calls the library's function that `Own` stands in front of.
template <auto* Own, typename... Arguments>
clblast::StatusCode call_original(Arguments&&... arguments) {
  static constinit std::atomic<void*> original = nullptr;
  if (original == nullptr) original = find_original(reinterpret_cast<void*>(Own));
  const auto function = reinterpret_cast<decltype(Own)>(original.load());
  return function == nullptr ? clblast::StatusCode::kNotImplemented : function(arguments...);
}

// One call of an entry point. The library's C functions call its C++ ones, which may be ours again,
// and within such an inner call there is neither a log nor a server.
class Entry {
 public:
  Entry();
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry();

  // What the library computes, and how much scratch memory it needs, depend on the winners.
  void apply_winners(cl_device_id device) const {
    if (server != nullptr && device != nullptr) server->apply_winners(device);
  }
  void apply_winners(cl_command_queue* queue) const {
    if (server != nullptr && queue != nullptr && *queue != nullptr) server->apply_winners(*queue);
  }

  CallLog* log = nullptr;
  Server* server = nullptr;
};

}  // namespace hone::preload
