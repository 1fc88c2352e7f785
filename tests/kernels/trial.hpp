#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "family/run_plan.hpp"
#include "tuner/measure/worker/buffers.hpp"

namespace hone::test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

// A built-in family with its seeded buffers on the first device, run in this process.
class Trial {
 public:
  // `values` holds sizes, parameters and borrowed parameters; the rest take their defaults.
  Trial(const std::string& family, Precision precision, const NamedValues& values,
        const std::string& kernel_set = kBuiltinSet);

  BufferArgument buffer(const std::string& name) const;
  // In the two double precisions only.
  Numbers read(const std::string& name) const;
  // As the kernels get it: without its imaginary part in a real precision.
  Number scalar(const std::string& name) const;

  void run_reference();
  // Runs the description's launch number `index` with other arguments, and global sizes if given.
  void launch(std::size_t index, std::vector<PlannedArgument> arguments,
              std::vector<std::size_t> global = {});
  // Runs the reference and then the kernels, and judges them as the tuner would.
  std::optional<std::string> find_fault();

 private:
  RunPlan plan(const Procedure& procedure) const;
  void run(const std::string& source, const RunPlan& launches);
  void run_kernels(const RunPlan& launches);

  Workload workload_;
  Configuration configuration_;
  Problem problem_;
  Buffers buffers_;
};

// For EXPECT_TRUE: whether all elements agree to well within double precision's tolerance.
testing::AssertionResult agree(const Numbers& actual, const Numbers& expected);

}  // namespace hone::test
