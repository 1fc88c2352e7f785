#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "family/run_plan.hpp"
#include "tuner/measure/worker/buffers.hpp"

namespace hone {

// Passes planned arguments to kernels. One that does not fit throws a Rejection.
class Arguments {
 public:
  Arguments(const OpenDevice& device, const Workload& workload, const Buffers& buffers)
      : device_(device), workload_(workload), buffers_(buffers) {}

  // Compares them with the kernel's signature, as far as the driver tells it.
  void check(const cl::Kernel& kernel, const PlannedLaunch& launch);
  void set(const cl::Kernel& kernel, const PlannedLaunch& launch);

 private:
  // An argument as the kernel declares it.
  struct Declared {
    enum class Kind { kUnknown, kValue, kBuffer, kLocal, kImage2d, kImage3d, kSampler };

    Kind kind = Kind::kUnknown;
    std::string name;
    std::string type_name;
    std::vector<ElementType> types;  // that it may be, or point to; empty if that is not known
  };

  Declared declared(const cl::Kernel& kernel, cl_uint index);
  bool fits(const Declared& declared, const PlannedArgument& argument) const;
  cl_int set_one(const cl::Kernel& kernel, cl_uint index, const PlannedArgument& argument);
  [[noreturn]] void reject(const PlannedLaunch& launch, std::size_t index) const;

  const OpenDevice& device_;
  const Workload& workload_;
  const Buffers& buffers_;
  std::map<std::string, std::vector<Declared>> signatures_;  // by kernel
  std::map<Sampler, cl::Sampler> samplers_;
  std::string code_;  // the workload's sources without comments, once a typedef is looked for
};

}  // namespace hone
