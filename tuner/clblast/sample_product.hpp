#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/runtime.hpp"
#include "tuner/clblast/library.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {

// c = a * b at the sizes of one of gemm's problems, for timing.
class SampleProduct {
 public:
  using Buffers = std::map<std::string, cl::Buffer>;

  // Making a buffer can take longer than timing a product. So it takes those of `shared`, and
  // replaces there any that is too short.
  SampleProduct(cl::CommandQueue queue, Precision precision, const NamedValues& sizes,
                Buffers& shared);

  // They refer to this object.
  std::vector<runtime::Argument> arguments() const;
  // A row-major call is the one that has these sizes as its column-major form.
  void enqueue_in(Library& library, bool row_major) const;

 private:
  cl::CommandQueue queue_;
  Precision precision_;
  NamedValues sizes_;
  Buffers buffers_;
};

}  // namespace hone
