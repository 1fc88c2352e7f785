#pragma once

#include <map>
#include <string>
#include <vector>

#include "family/run_plan.hpp"
#include "tuner/measure/worker/device/opencl.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// Compares planned arguments with kernels' signatures, as far as the driver tells them. One that
// does not fit throws a Rejection.
class ArgumentCheck {
 public:
  ArgumentCheck(const OpenDevice& device, const Workload& workload)
      : device_(device), workload_(workload) {}

  void check(cl_kernel kernel, const PlannedLaunch& launch);
  // For an argument that passed the check, and that the driver then refuses.
  [[noreturn]] void reject(const PlannedLaunch& launch, std::size_t index) const;

 private:
  // An argument as the kernel declares it.
  struct Declared {
    enum class Kind { kUnknown, kValue, kBuffer, kLocal, kImage2d, kImage3d, kSampler };

    Kind kind = Kind::kUnknown;
    std::string name;
    std::string type_name;
    std::vector<ElementType> types;  // that it may be, or point to; empty if that is not known
  };

  Declared declared(cl_kernel kernel, cl_uint index);
  bool fits(const Declared& declared, const PlannedArgument& argument) const;

  const OpenDevice& device_;
  const Workload& workload_;
  std::map<std::string, std::vector<Declared>> signatures_;  // by kernel
  std::string code_;  // the workload's sources without comments, once a typedef is looked for
};

}  // namespace hone
