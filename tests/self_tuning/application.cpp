// usage: self_tuning_application DESCRIPTION STEP...
// An application of Kernel::tune, for a family that doubles `n` numbers. The steps are:
//   n=N           sets the size
//   tune=SECONDS  prints "tuned", "cancelled" or the error
//   cancel=ROWS   has later calls of tune cancelled after so many rows
//   run           prints the row's origin, the row, and "right" or "wrong"; or the error
#include <CL/opencl.hpp>

#include <algorithm>
#include <iostream>

#include "runtime/runtime.hpp"

namespace {

void run(const hone::runtime::Kernel& kernel, const cl::CommandQueue& queue, std::size_t n) {
  std::vector<float> y(n, 1);
  const cl::Buffer buffer(queue, y.begin(), y.end(), false);
  const hone::runtime::Row& row = kernel.run({{"n", n}, {"y", buffer()}});
  cl::copy(queue, buffer, y.begin(), y.end());
  const bool is_right = std::ranges::all_of(y, [](float one) { return one == 2; });
  std::cout << row.origin << ' ' << row.text << (is_right ? " right\n" : " wrong\n");
}

}  // namespace

int main(int argc, char** argv) {
  const cl::CommandQueue queue{cl::Context(CL_DEVICE_TYPE_ALL)};
  const hone::runtime::Kernel kernel(queue(), argv[1], hone::database::Precision::kSingle);
  std::size_t n = 256;
  std::size_t most_rows = SIZE_MAX;
  const auto goes_on = [&](const hone::runtime::Tuning& so_far) {
    return so_far.tried < most_rows;
  };
  for (const std::string& step : std::vector<std::string>(argv + 2, argv + argc)) {
    const std::string value = step.substr(step.find('=') + 1);
    try {
      if (step.starts_with("n=")) n = std::stoul(value);
      if (step.starts_with("cancel=")) most_rows = std::stoul(value);
      if (step.starts_with("tune=")) {
        const hone::runtime::Tuning end = kernel.tune({{"n", n}}, std::stod(value), goes_on);
        std::cout << (end.file.empty() ? "cancelled\n" : "tuned\n");
      }
      if (step == "run") run(kernel, queue, n);
    } catch (const hone::runtime::Error& error) {
      std::cout << "error: " << error.what() << '\n';
    }
  }
}
