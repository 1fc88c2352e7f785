// The entry points of OpenCL that `hone record` needs to see. All of them go on to the loader.
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <new>
#include <tuple>
#include <utility>

#include "preload/front/entry_points.hpp"
#include "preload/front/libraries.hpp"

namespace hone::preload {
namespace {

thread_local int opencl_depth = 0;
thread_local bool is_in_callback = false;
Recorder* process_recorder = nullptr;
DeviceLog* device_log = nullptr;
pthread_once_t recorder_once = PTHREAD_ONCE_INIT;

void start_recorder() {
  if (std::getenv(kRecordVariable) == nullptr || shared_log() == nullptr) return;
  device_log = &shared_log()->device;
  void* start = load_module(HONE_RECORDER_FILE, kStartRecorderName, "OpenCL is not recorded");
  if (start != nullptr) process_recorder = reinterpret_cast<StartRecorder*>(start)(*device_log);
}

// A call on its way to the loader. Inner calls, such as the recorder's own, have no recorder.
template <auto* Own>
class OpenClCall {
 public:
  explicit OpenClCall(void* caller)
      : original_(find_original(reinterpret_cast<void*>(Own), caller, known).function) {
    if (opencl_depth++ > 0) return;
    pthread_once(&recorder_once, start_recorder);
    recorder = process_recorder;
    if (recorder != nullptr) observer = recorder->observer;
  }
  OpenClCall(const OpenClCall&) = delete;
  OpenClCall& operator=(const OpenClCall&) = delete;
  ~OpenClCall() { --opencl_depth; }

  auto operator()(auto... arguments) const {
    using Result = decltype(Own(arguments...));
    if (original_ != nullptr) return reinterpret_cast<decltype(Own)>(original_)(arguments...);
    if constexpr (std::is_pointer_v<Result>) return Result{};
    if constexpr (!std::is_pointer_v<Result>) return Result{CL_INVALID_OPERATION};
  }

  // For work that is done when the call returns.
  auto timed(Activity activity, size_t bytes, auto... arguments) const {
    const auto now = [] {
      timespec time{};
      clock_gettime(CLOCK_MONOTONIC, &time);
      return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000LL + time.tv_nsec);
    };
    const std::uint64_t start = now();
    const auto result = (*this)(arguments...);
    if (recorder != nullptr) {
      Usage& usage = (*device_log)[activity];
      ++usage.calls;
      ++usage.timed;
      usage.nanoseconds += now() - start;
      usage.bytes += bytes;
    }
    return result;
  }

  Recorder* recorder = nullptr;
  Observer* observer = nullptr;

 private:
  void* original_;
  static constinit inline std::atomic<void*> known = nullptr;
};

cl_command_queue make_queue(const auto& call, cl_context context, cl_device_id device,
                            cl_command_queue_properties given, cl_int* status) {
  const cl_command_queue_properties added = call.recorder ? CL_QUEUE_PROFILING_ENABLE : 0;
  cl_command_queue queue = call(context, device, given | added, status);
  if (call.recorder) call.recorder->made_queue(queue, (given & added) != 0);
  return queue;
}

// The list has pairs of a name and a value. Ours starts with the queue's flags.
cl_command_queue make_queue(const auto& call, cl_context context, cl_device_id device,
                            const cl_ulong* given, cl_int* status) {
  if (!call.recorder) return call(context, device, given, status);
  std::array<cl_ulong, 65> list = {CL_QUEUE_PROPERTIES};
  for (size_t from = 0, to = 2; given != nullptr && given[from] != 0; from += 2) {
    if (to + 2 >= list.size()) return call(context, device, given, status);
    std::copy_n(&given[from], 2, &list[given[from] == CL_QUEUE_PROPERTIES ? 0 : (to += 2) - 2]);
  }
  const bool asked_for_times = (list[1] & CL_QUEUE_PROFILING_ENABLE) != 0;
  list[1] |= CL_QUEUE_PROFILING_ENABLE;
  cl_command_queue queue = call(context, device, list.data(), status);
  call.recorder->made_queue(queue, asked_for_times);
  return queue;
}

cl_int ask_queue(const auto& call, cl_command_queue queue, cl_uint what, size_t size, void* value,
                 size_t* length) {
  const cl_int status = call(queue, what, size, value, length);
  if (call.recorder && status == CL_SUCCESS && what == CL_QUEUE_PROPERTIES && value != nullptr &&
      call.recorder->hides_times(queue))
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
  return status;
}

// After these, commands may have finished, and the program may be about to end.
cl_int synchronise(const auto& call, auto... arguments) {
  const cl_int status = call(arguments...);
  if (call.recorder) call.recorder->collect();
  return status;
}

cl_int launch(const auto& call, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
              const cl_event* waits, cl_event* event) {
  if (!call.recorder || global == nullptr || dimensions == 0 || dimensions > 3)
    return call(queue, kernel, dimensions, offset, global, local, count, waits, event);
  return call.recorder->launch(
      {queue, kernel, dimensions, offset, global, local, count, waits, is_in_callback}, event);
}

cl_int launch(const auto& call, cl_command_queue queue, cl_kernel kernel, cl_uint count,
              const cl_event* waits, cl_event* event) {
  const size_t one = 1;
  if (!call.recorder) return call(queue, kernel, count, waits, event);
  return call.recorder->launch(
      {queue, kernel, 1, nullptr, &one, &one, count, waits, is_in_callback}, event);
}

size_t volume(size_t size) {
  return size;
}
size_t volume(const size_t* region) {
  return region[0] * region[1] * region[2];
}

// The numbers are the places of the size and the image among the arguments.
template <Activity kActivity, size_t kSize, size_t kImage = 0>
auto transfer(const auto& call, auto... arguments) {
  if (!call.recorder) return call(arguments...);
  std::tuple all(arguments...);
  cl_event own = nullptr;
  cl_event*& event = std::get<cl_event*>(all);
  if (event == nullptr) event = &own;
  const auto result = std::apply(call, all);
  // Mapping gives a pointer, and the others a status.
  if ((result == decltype(result){}) == std::is_pointer_v<decltype(result)>) return result;
  cl_mem image = nullptr;
  if constexpr (kImage > 0) image = std::get<kImage>(all);
  size_t size = 0;
  if constexpr (kSize > 0) size = volume(std::get<kSize>(all));
  call.recorder->transferred(kActivity, size, image, *event, event != &own);
  return result;
}

cl_mem make_buffer(const auto& call, cl_context context, cl_mem_flags flags, size_t size,
                   auto... rest) {
  if ((flags & CL_MEM_COPY_HOST_PTR) == 0) return call(context, flags, size, rest...);
  return call.timed(Activity::kWrite, size, context, flags, size, rest...);
}

cl_int build(const auto& call, cl_program program, cl_uint count, const cl_device_id* devices,
             const char* options, auto... rest) {
  const cl_int status =
      call.timed(Activity::kCompile, 0, program, count, devices, options, rest...);
  if (call.observer && status == CL_SUCCESS) call.observer->built(program, options, {});
  return status;
}

cl_program link_parts(const auto& call, cl_context context, cl_uint count,
                      const cl_device_id* devices, const char* options, cl_uint part_count,
                      const cl_program* parts, auto... rest) {
  cl_program program = call.timed(Activity::kCompile, 0, context, count, devices, options,
                                  part_count, parts, rest...);
  if (call.observer && program != nullptr)
    call.observer->built(program, options, {parts, part_count});
  return program;
}

cl_int ask_program(const auto& call, cl_program program, cl_uint what, size_t size, void* value,
                   size_t* length) {
  const cl_int status = call(program, what, size, value, length);
  if (call.observer && status == CL_SUCCESS && what == CL_PROGRAM_BINARIES && value != nullptr)
    call.observer->gave_binaries(program, static_cast<const unsigned char* const*>(value));
  return status;
}

cl_program load_binary(const auto& call, cl_context context, cl_uint count,
                       const cl_device_id* devices, const size_t* sizes,
                       const unsigned char** binaries, auto... rest) {
  cl_program program = call(context, count, devices, sizes, binaries, rest...);
  if (call.observer && program != nullptr)
    call.observer->took_binary(program, {reinterpret_cast<const char*>(binaries[0]), sizes[0]});
  return program;
}

cl_int set_argument(const auto& call, auto... arguments) {
  const cl_int status = call(arguments...);
  if (call.observer && status == CL_SUCCESS) call.observer->set_argument(arguments...);
  return status;
}

cl_int share_memory(const auto& call, cl_kernel kernel, auto... rest) {
  const cl_int status = call(kernel, rest...);
  if (call.observer && status == CL_SUCCESS) call.observer->set_shared_memory(kernel);
  return status;
}

cl_kernel clone_kernel(const auto& call, cl_kernel original, cl_int* status) {
  cl_kernel clone = call(original, status);
  if (call.observer && clone != nullptr) call.observer->cloned(original, clone);
  return clone;
}

using EventCallback = void (*)(cl_event, cl_int, void*);

// What a callback does is the application's own doing, even within another call.
cl_int set_callback(const auto& call, cl_event event, cl_int state, EventCallback function,
                    void* data) {
  using Callback = std::pair<EventCallback, void*>;
  void* kept = call.recorder && function != nullptr ? std::malloc(sizeof(Callback)) : nullptr;
  if (kept == nullptr) return call(event, state, function, data);
  const EventCallback run = [](cl_event finished, cl_int status, void* given) {
    const Callback callback = *static_cast<Callback*>(given);
    std::free(given);
    const int depth = std::exchange(opencl_depth, 0);
    const bool was_in_callback = std::exchange(is_in_callback, true);
    callback.first(finished, status, callback.second);
    is_in_callback = was_in_callback;
    opencl_depth = depth;
  };
  const cl_int status = call(event, state, run, new (kept) Callback(function, data));
  if (status != CL_SUCCESS) std::free(kept);
  return status;
}

cl_event make_user_event(const auto& call, auto... arguments) {
  cl_event event = call(arguments...);
  if (call.observer && event != nullptr) call.observer->made_user_event(event);
  return event;
}

}  // namespace
}  // namespace hone::preload

using namespace hone::preload;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define OPENCL(Result, name, handler, ...)                                                       \
  extern "C" Result name(HONE_PARAMETERS(__VA_ARGS__)) {                                         \
    return handler(OpenClCall<&name>(__builtin_return_address(0)), HONE_ARGUMENTS(__VA_ARGS__)); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define ENQUEUE(name, handler, ...) \
  OPENCL(cl_int, clEnqueue##name, handler, cl_command_queue, __VA_ARGS__, WAITS)
#define TRANSFER(activity, ...) (transfer<Activity::activity, __VA_ARGS__>)
#define WAITS cl_uint, const cl_event*, cl_event*
#define ANSWER cl_uint, size_t, void*, size_t*
#define DEVICES cl_uint, const cl_device_id*
#define N size_t
#define BOX const size_t*

using Notify = void (*)(cl_program, void*);

OPENCL(cl_command_queue, clCreateCommandQueue, make_queue, cl_context, cl_device_id,
       cl_command_queue_properties, cl_int*)
OPENCL(cl_command_queue, clCreateCommandQueueWithProperties, make_queue, cl_context, cl_device_id,
       const cl_ulong*, cl_int*)
OPENCL(cl_int, clGetCommandQueueInfo, ask_queue, cl_command_queue, ANSWER)
OPENCL(cl_int, clFinish, synchronise, cl_command_queue)
OPENCL(cl_int, clReleaseCommandQueue, synchronise, cl_command_queue)
OPENCL(cl_int, clWaitForEvents, synchronise, cl_uint, const cl_event*)
OPENCL(cl_int, clGetEventInfo, synchronise, cl_event, ANSWER)
OPENCL(cl_int, clSetEventCallback, set_callback, cl_event, cl_int, EventCallback, void*)
OPENCL(cl_event, clCreateUserEvent, make_user_event, cl_context, cl_int*)

OPENCL(cl_int, clBuildProgram, build, cl_program, DEVICES, const char*, Notify, void*)
OPENCL(cl_int, clCompileProgram, build, cl_program, DEVICES, const char*, cl_uint,
       const cl_program*, const char**, Notify, void*)
OPENCL(cl_program, clLinkProgram, link_parts, cl_context, DEVICES, const char*, cl_uint,
       const cl_program*, Notify, void*, cl_int*)
OPENCL(cl_int, clGetProgramInfo, ask_program, cl_program, ANSWER)
OPENCL(cl_program, clCreateProgramWithBinary, load_binary, cl_context, DEVICES, const N*,
       const unsigned char**, cl_int*, cl_int*)

OPENCL(cl_kernel, clCloneKernel, clone_kernel, cl_kernel, cl_int*)
OPENCL(cl_int, clSetKernelArg, set_argument, cl_kernel, cl_uint, N, const void*)
OPENCL(cl_int, clSetKernelArgSVMPointer, share_memory, cl_kernel, cl_uint, const void*)
OPENCL(cl_int, clSetKernelExecInfo, share_memory, cl_kernel, cl_uint, N, const void*)
ENQUEUE(NDRangeKernel, launch, cl_kernel, cl_uint, BOX, BOX, BOX)
ENQUEUE(Task, launch, cl_kernel)

OPENCL(cl_mem, clCreateBuffer, make_buffer, cl_context, cl_mem_flags, N, void*, cl_int*)
ENQUEUE(WriteBuffer, TRANSFER(kWrite, 4), cl_mem, cl_bool, N, N, const void*)
ENQUEUE(WriteBufferRect, TRANSFER(kWrite, 5), cl_mem, cl_bool, BOX, BOX, BOX, N, N, N, N,
        const void*)
ENQUEUE(WriteImage, TRANSFER(kWrite, 4, 1), cl_mem, cl_bool, BOX, BOX, N, N, const void*)
ENQUEUE(ReadBuffer, TRANSFER(kRead, 4), cl_mem, cl_bool, N, N, void*)
ENQUEUE(ReadBufferRect, TRANSFER(kRead, 5), cl_mem, cl_bool, BOX, BOX, BOX, N, N, N, N, void*)
ENQUEUE(ReadImage, TRANSFER(kRead, 4, 1), cl_mem, cl_bool, BOX, BOX, N, N, void*)
OPENCL(void*, clEnqueueMapBuffer, TRANSFER(kMap, 5), cl_command_queue, cl_mem, cl_bool,
       cl_map_flags, N, N, WAITS, cl_int*)
OPENCL(void*, clEnqueueMapImage, TRANSFER(kMap, 5, 1), cl_command_queue, cl_mem, cl_bool,
       cl_map_flags, BOX, BOX, N*, N*, WAITS, cl_int*)
ENQUEUE(UnmapMemObject, TRANSFER(kMap, 0), cl_mem, void*)
ENQUEUE(SVMMap, TRANSFER(kMap, 4), cl_bool, cl_map_flags, void*, N)
ENQUEUE(SVMUnmap, TRANSFER(kMap, 0), void*)
ENQUEUE(SVMMemcpy, TRANSFER(kCopy, 4), cl_bool, void*, const void*, N)
ENQUEUE(CopyBuffer, TRANSFER(kCopy, 5), cl_mem, cl_mem, N, N, N)
ENQUEUE(CopyBufferRect, TRANSFER(kCopy, 5), cl_mem, cl_mem, BOX, BOX, BOX, N, N, N, N)
ENQUEUE(CopyImage, TRANSFER(kCopy, 5, 1), cl_mem, cl_mem, BOX, BOX, BOX)
ENQUEUE(CopyImageToBuffer, TRANSFER(kCopy, 4, 1), cl_mem, cl_mem, BOX, BOX, N)
ENQUEUE(CopyBufferToImage, TRANSFER(kCopy, 5, 2), cl_mem, cl_mem, N, BOX, BOX)
ENQUEUE(FillBuffer, TRANSFER(kCopy, 5), cl_mem, const void*, N, N, N)
ENQUEUE(FillImage, TRANSFER(kCopy, 4, 1), cl_mem, const void*, BOX, BOX)
