// An application of Hone::runtime. It runs xaxpy as often as its argument says, and once more while
// it exits. For each call it prints how many rows were passed over.
#include <CL/opencl.hpp>

#include <cstdio>
#include <cstdlib>

#include "runtime/runtime.hpp"

namespace {

// Never released, since the exit handler uses it.
cl::CommandQueue* queue = nullptr;

void run_xaxpy(int times) {
  const hone::runtime::Kernel xaxpy((*queue)(), "xaxpy", hone::database::Precision::kSingle);
  const cl::Buffer x(queue->getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, 1 << 20);
  for (int i = 0; i < times; ++i) {
    const auto& row = xaxpy.run({{"n", 65536}, {"alpha", 1}, {"x", x()}, {"y", x()}});
    std::printf("%zu", row.passed_over.size());
  }
  queue->finish();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  queue = new cl::CommandQueue(cl::Context(CL_DEVICE_TYPE_ALL));
  // Before the first Kernel, so it runs after any statics of that are destroyed.
  std::atexit([] { run_xaxpy(1); });
  run_xaxpy(static_cast<int>(std::strtol(argv[1], nullptr, 10)));
}
