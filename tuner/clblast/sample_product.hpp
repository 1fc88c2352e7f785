#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/runtime.hpp"
#include "tuner/clblast/library.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {

// c = a * b at the sizes of one of gemm's problems, with buffers of its own, for timing.
class SampleProduct {
 public:
  SampleProduct(cl::CommandQueue queue, Precision precision, const NamedValues& sizes);
  SampleProduct(const SampleProduct&) = delete;
  SampleProduct& operator=(const SampleProduct&) = delete;

  const std::vector<runtime::Argument>& arguments() const { return arguments_; }
  void enqueue_in(Library& library) const;

 private:
  cl::CommandQueue queue_;
  Precision precision_;
  NamedValues sizes_;
  std::map<std::string, cl::Buffer> buffers_;
  std::vector<runtime::Argument> arguments_;
};

}  // namespace hone
