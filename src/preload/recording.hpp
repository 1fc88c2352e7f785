#pragma once

#include <span>
#include <string>

#include "preload/shared_table.hpp"
#include "runtime/runtime.hpp"

// How `hone record` sees OpenCL. The library in front/ stands before the loader's functions. At the
// first call it loads the one in recorder/, which counts into memory that it shares with `hone`.
namespace hone::preload {

inline constexpr const char* kRecordVariable = "HONE_RECORD";
inline constexpr const char* kKernelsVariable = "HONE_CAPTURE_KERNELS";  // with commas between
inline constexpr const char* kCapturesVariable = "HONE_CAPTURE_FOLDER";

struct Usage {
  std::atomic<std::uint64_t> calls;
  std::atomic<std::uint64_t> timed;  // of the calls
  std::atomic<std::uint64_t> nanoseconds;
  std::atomic<std::uint64_t> bytes;
};

// The launches of one kernel with the same sizes, and if it is to be captured, the same program.
struct LaunchKind {
  std::array<char, 256> kernel;
  std::array<std::size_t, 3> global;  // 0 beyond the dimensions, and all 0 for "any other sizes"
  std::array<std::size_t, 3> local;   // all 0 if the driver chose
  std::uint64_t key;
  Usage usage;

  // Of the launch that is captured, if any.
  mutable std::atomic<std::uint64_t> captured_nanoseconds;
  std::atomic<std::uint64_t> captured_arguments;  // a hash
  std::atomic<std::uint64_t> unlike_captured;     // launches

  // Names in the folder of captures: the family of a launch, and why there is none.
  std::string folder(std::uint64_t nanoseconds) const {
    return std::to_string(key) + '-' + std::to_string(nanoseconds);
  }
  std::string refusal_file() const { return std::to_string(key) + ".txt"; }
};

enum class Activity { kWrite, kRead, kMap, kCopy, kCompile, kCount };

struct DeviceLog {
  static constexpr std::size_t kMostSizedKinds = 8192;

  std::array<Usage, static_cast<std::size_t>(Activity::kCount)> activities;
  SharedTable<LaunchKind, 2 * kMostSizedKinds> kinds;

  Usage& operator[](Activity activity) { return activities[static_cast<std::size_t>(activity)]; }
};

// A call of clEnqueueNDRangeKernel.
struct KernelCall {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;
  cl_uint wait_count;
  const cl_event* waits;
  bool is_in_callback;  // of an event, where nothing may wait
};

// Is told what a program needs to be rebuilt and a launch to be repeated, after each call that
// succeeded.
class Observer {
 public:
  // `parts` are the programs that were linked into it.
  virtual void built(cl_program program, const char* options,
                     std::span<const cl_program> parts) noexcept = 0;
  virtual void gave_binaries(cl_program program, const unsigned char* const* binaries) noexcept = 0;
  virtual void took_binary(cl_program program, std::string_view binary) noexcept = 0;
  virtual void set_argument(cl_kernel kernel, cl_uint index, std::size_t size,
                            const void* value) noexcept = 0;
  virtual void set_shared_memory(cl_kernel kernel) noexcept = 0;
  virtual void cloned(cl_kernel original, cl_kernel clone) noexcept = 0;
  virtual void made_user_event(cl_event event) noexcept = 0;

 protected:
  ~Observer() = default;
};

// Any thread may call these.
class Recorder {
 public:
  // Every queue is made to keep times. One that did not ask for that is not told.
  virtual void made_queue(cl_command_queue queue, bool asked_for_times) noexcept = 0;
  virtual bool hides_times(cl_command_queue queue) noexcept = 0;

  virtual cl_int launch(const KernelCall& call, cl_event* event) noexcept = 0;
  // `size` counts bytes, or the pixels of `image`. Takes over the event unless it `is_lent`.
  virtual void transferred(Activity activity, std::size_t size, cl_mem image, cl_event event,
                           bool is_lent) noexcept = 0;
  // Notes the times of the commands that have finished.
  virtual void collect() noexcept = 0;

  Observer* observer = nullptr;  // null unless kernels are to be captured

 protected:
  ~Recorder() = default;
};

// The one export of the library in recorder/.
using StartRecorder = Recorder*(DeviceLog& log);
inline constexpr const char* kStartRecorderName = "hone_start_recorder";

}  // namespace hone::preload
