// Launches a tiny kernel a million times, or as often as the argument says, on the last platform's
// first device. Run it alone and under `hone record` to see what recording costs.
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <ctime>
#include <fstream>

#include "base/stopwatch.hpp"

namespace {

std::string peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> word) return word + " kB";
  }
  return "unknown";
}

}  // namespace

int main(int argc, char** argv) {
  const long tenth = (argc > 1 ? std::stol(argv[1]) : 1'000'000) / 10;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.back().getDevices(CL_DEVICE_TYPE_ALL, &devices);
  const cl::Context context(devices[0]);
  const cl::CommandQueue queue(context, devices[0]);
  const cl::Program program(context, "kernel void count(global int* x) { ++*x; }");
  program.build();
  const cl::Buffer counter(context, CL_MEM_READ_WRITE, sizeof(int));
  cl::Kernel kernel(program, "count");
  const auto launch = [&](long count) {
    for (long i = 0; i < count; ++i) {
      kernel.setArg(0, counter);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
      // Else the driver's own backlog grows.
      if (i % 100 == 99) queue.finish();
    }
    queue.finish();
  };
  launch(1);

  fmt::print("launches  wall us each  processor us each  peak memory\n");
  for (long part = 1; part <= 10; ++part) {
    const hone::Stopwatch wall;
    const std::clock_t start = std::clock();
    launch(tenth);
    const double processor_s = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const double to_each = 1e6 / static_cast<double>(tenth);
    fmt::print("{:8}  {:12.2f}  {:17.2f}  {}\n", part * tenth, wall.seconds() * to_each,
               processor_s * to_each, peak_memory());
  }
}
