#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/values.hpp"
#include "runtime/runtime.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone::bench {

// The bytes that a, b and c start as, each long enough for every problem.
struct Matrices {
  Precision precision;
  std::string a;
  std::string b;
  std::string c;
};

// A library that computes c = op(a) * op(b), on its own copy of the matrices.
class Contender {
 public:
  virtual ~Contender() = default;

  virtual std::string name() const = 0;
  // Makes `count` calls as an application would, and waits for the last. `sizes` has all of gemm's.
  virtual void multiply(const NamedValues& sizes, std::size_t count) = 0;
  virtual std::string read_c(std::size_t bytes) = 0;
};

class OpenclContender : public Contender {
 public:
  OpenclContender(const OpenDevice& device, const Matrices& matrices);
  std::string read_c(std::size_t bytes) override;

 protected:
  cl::CommandQueue queue_;
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;
};

class HoneContender : public OpenclContender {
 public:
  HoneContender(const OpenDevice& device, const Matrices& matrices, const std::string& results);

  std::string name() const override { return "Hone"; }
  void multiply(const NamedValues& sizes, std::size_t count) override;

  const runtime::Row& row_for(const NamedValues& sizes) const;
  // For each problem, a call's median host time outside clEnqueueNDRangeKernel, in microseconds.
  // The problems are called in turn, so that no call repeats the last one's sizes.
  std::vector<double> host_times(const std::vector<NamedValues>& problems);

 private:
  std::vector<runtime::Argument> arguments(const NamedValues& sizes) const;

  runtime::Kernel gemm_;
};

// These load their library now, and throw an Error if there is none.
std::unique_ptr<Contender> load_clblast(const OpenDevice& device, const Matrices& matrices);
std::unique_ptr<Contender> load_cublas(const OpenDevice& device, const Matrices& matrices);
std::unique_ptr<Contender> load_openblas(const OpenDevice& device, const Matrices& matrices);

}  // namespace hone::bench
