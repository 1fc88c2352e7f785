// Takes the folder of real.cl and then the names of steps. Prints a sum of each step's results.
#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#ifdef OPENS_LOADER
#define CL(name) \
  reinterpret_cast<decltype(&cl##name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "cl" #name))
#else
#define CL(name) cl##name
#endif

namespace {

constexpr const char* kSource = R"(
#include "real.cl"
#define SHIFT 1
typedef struct { int first; float weight; } Mix;

kernel void Shade(read_only image2d_t from, sampler_t sampler, float2 gain, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, gain.x * read_imagef(from, sampler, at + (int2)(SHIFT, 0)) + gain.y);
}

kernel void accumulate(global const real* x, global real* y, global const real* bias,
                       local real* tile, Mix mix, real step) {
  const size_t i = get_global_id(0);
  tile[get_local_id(0)] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  real sum = bias ? bias[i] : 0;
  for (int round = 0; round < mix.first; ++round) sum = sum / 2 + tile[(get_local_id(0) + round) % TILE];
  y[i] = COMBINE(mix.weight * y[i], step * sum);
}

kernel void add(global const int* from, global int* to, int more) {
  to[get_global_id(0)] = from[get_global_id(0)] + more;
})";

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
std::atomic<bool> has_called_back;

struct Local {
  size_t bytes;
};

template <typename... Arguments>
cl_kernel kernel_with(const char* name, const Arguments&... arguments) {
  cl_kernel kernel = CL(CreateKernel)(program, name, nullptr);
  cl_uint index = 0;
  const auto set = [&]<typename T>(const T& value) {
    if constexpr (std::is_same_v<T, Local>) {
      CL(SetKernelArg)(kernel, index++, value.bytes, nullptr);
    } else {
      CL(SetKernelArg)(kernel, index++, sizeof(T), &value);  // NOLINT(bugprone-sizeof-expression)
    }
  };
  (set(arguments), ...);
  return kernel;
}

void launch(cl_kernel kernel, size_t items, const cl_event* wait = nullptr) {
  CL(EnqueueNDRangeKernel)
  (queue, kernel, 1, nullptr, &items, nullptr, wait != nullptr ? 1 : 0, wait, nullptr);
}

template <typename T>
cl_mem buffer_of(std::vector<T> values, cl_mem_flags flags = 0) {
  return CL(CreateBuffer)(context, CL_MEM_COPY_HOST_PTR | flags, values.size() * sizeof(T),
                          values.data(), nullptr);
}

cl_mem part_of(cl_mem whole, size_t start, size_t bytes) {
  const cl_buffer_region region{start, bytes};
  return CL(CreateSubBuffer)(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
}

template <typename T>
double sum_of(cl_mem buffer, size_t count) {
  std::vector<T> values(count);
  CL(EnqueueReadBuffer)
  (queue, buffer, CL_TRUE, 0, count * sizeof(T), values.data(), 0, nullptr, nullptr);
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double shade() {
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> sides = {24, 10, 1};
  std::vector<unsigned char> pixels(sides[0] * sides[1] * 4);
  std::iota(pixels.begin(), pixels.end(), 0);
  const auto image = [&](cl_image_format format, cl_mem_flags flags, void* contents) {
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = sides[0];
    shape.image_height = sides[1];
    return CL(CreateImage)(context, flags, &format, &shape, contents, nullptr);
  };
  cl_mem from =
      image({CL_RGBA, CL_UNORM_INT8}, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, pixels.data());
  cl_mem to = image({CL_RGBA, CL_FLOAT}, CL_MEM_WRITE_ONLY, nullptr);
  const std::array<cl_ulong, 5> manner = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE,
                                          CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP};
  cl_sampler sampler = CL(CreateSamplerWithProperties)(context, manner.data(), nullptr);
  cl_kernel kernel = kernel_with("Shade", from, sampler, std::array{0.1F, -3e-9F}, to);
  CL(EnqueueNDRangeKernel)(queue, kernel, 2, nullptr, sides.data(), nullptr, 0, nullptr, nullptr);
  std::vector<float> shaded(pixels.size());
  CL(EnqueueReadImage)
  (queue, to, CL_TRUE, origin.data(), sides.data(), 0, 0, shaded.data(), 0, nullptr, nullptr);
  return std::accumulate(shaded.begin(), shaded.end(), 0.0);
}

// The launch in the middle is by far the most costly. No launch touches the end of y.
double accumulate() {
  std::vector<float> values(2048, 1);
  std::iota(values.begin(), values.begin() + 1024, 0.0F);
  values[2046] = 1e38F;
  values[2047] = NAN;
  cl_mem whole = buffer_of(values);
  for (const size_t items : {8U, 16U, 24U, 32U, 512U, 40U, 8U}) {
    const struct {
      int first;
      float weight;
    } mix{items == 512 ? 40'000 : 1, 0.5F};
    cl_kernel kernel = kernel_with("accumulate", part_of(whole, 0, 4096),
                                   part_of(whole, 4096, 4096), cl_mem{}, Local{32}, mix, 0.25F);
    const size_t group = 8;
    CL(EnqueueNDRangeKernel)(queue, kernel, 1, &group, &items, &group, 0, nullptr, nullptr);
  }
  return sum_of<float>(whole, 2046);
}

double add(const std::string& how) {
  cl_mem to = buffer_of(std::vector(how == "again" ? 64 : 2048, 1));
  cl_mem from = how == "overlap" ? part_of(to, 0, 4096) : to;
  if (how == "huge") from = CL(CreateBuffer)(context, 0, size_t{1} << 30, nullptr, nullptr);
  if (how == "again") from = buffer_of(std::vector(2048, -1));
  cl_kernel kernel = kernel_with("add", from, to, how == "idle" ? 0 : 2);
  if (how == "svm") {
    void* shared = CL(SVMAlloc)(context, CL_MEM_READ_WRITE, 4096, 0);
    std::fill_n(static_cast<int*>(shared), 1024, 1);
    CL(SetKernelArgSVMPointer)(kernel, 0, shared);
  }
  if (how == "again") kernel = CL(CloneKernel)(kernel, nullptr);
  if (how == "callback") {
    cl_event done = CL(CreateUserEvent)(context, nullptr);
    CL(SetUserEventStatus)(done, CL_COMPLETE);
    const auto again = [](cl_event, cl_int, void* given) {
      launch(static_cast<cl_kernel>(given), 64);
      has_called_back = true;
    };
    CL(SetEventCallback)(done, CL_COMPLETE, again, kernel);
    while (!has_called_back) sched_yield();
    return sum_of<int>(to, 64);
  }
  cl_event gate = how == "gated" ? CL(CreateUserEvent)(context, nullptr) : nullptr;
  for (int i = 0; i < (how == "many" ? 12000 : 1); ++i)
    launch(kernel, 64, gate != nullptr ? &gate : nullptr);
  if (gate != nullptr) CL(SetUserEventStatus)(gate, CL_COMPLETE);
  return sum_of<int>(to, 64);
}

// With `is_foreign`, the binary is not quite one that the driver gave out in this run.
void reload_program(bool is_foreign) {
  size_t size = 0;
  CL(GetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::vector<unsigned char> binary(size + 1);
  const unsigned char* start = binary.data();
  CL(GetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr);
  size += is_foreign ? 1 : 0;
  program = CL(CreateProgramWithBinary)(context, 1, &device, &size, &start, nullptr, nullptr);
  CL(BuildProgram)(program, 0, nullptr, nullptr, nullptr, nullptr);
}

double step(const std::string& name) {
  if (name == "shade") return shade();
  if (name == "accumulate") return accumulate();
  if (name == "die") std::raise(SIGKILL);
  if (name == "reloaded" || name == "foreign") reload_program(name == "foreign");
  if (name != "flags") return add(name);
  cl_command_queue_properties flags = 0;
  CL(GetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr);
  return static_cast<double>(flags);
}

}  // namespace

int main(int argc, char** argv) {
  cl_platform_id platform = nullptr;
  CL(GetPlatformIDs)(1, &platform, nullptr);
  CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  context = CL(CreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = CL(CreateCommandQueueWithProperties)(context, device, nullptr, nullptr);
  const char* source = kSource;
  program = CL(CreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  const std::string options = "-D TILE=8 -DPRECISION=16 -D COMBINE=fmax -I " + std::string(argv[1]);
  if (CL(BuildProgram)(program, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    return 1;
  for (int i = 2; i < argc; ++i) std::printf("%s %.17g\n", argv[i], step(argv[i]));
}
