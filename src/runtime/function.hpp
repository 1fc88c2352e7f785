#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "family/run_plan.hpp"
#include "runtime/driver.hpp"

namespace hone::runtime {

// A kernel of a built program. The tuner and the runtime both launch through it, so an application
// runs what was measured.
class Function {
 public:
  // Throws an Error if the program lacks it.
  Function(cl_program program, const std::string& name, cl_device_id device, Precision precision);

  cl_kernel kernel() const { return kernel_.get(); }

  // Why the launch needs too much local memory, if it does. `limit` is what the driver reports.
  // Some drivers end the process instead of refusing such a launch.
  std::optional<std::string> why_over(std::int64_t limit, const PlannedLaunch& launch) const;

  // These return the driver's status. `buffers` are in the family's order.
  cl_int set(cl_uint index, const PlannedArgument& argument, std::span<const cl_mem> buffers);
  cl_int set_value(cl_uint index, std::string_view bytes);
  cl_int enqueue(cl_command_queue queue, const PlannedLaunch& launch, cl_uint wait_count,
                 const cl_event* waits, cl_event* event);
  // Whether the driver has accepted that work-group size.
  bool has_launched(const std::vector<std::size_t>& local) const { return groups_.contains(local); }

 private:
  Owned<cl_kernel> kernel_;
  Precision precision_;
  std::uint64_t own_local_bytes_ = 0;
  std::vector<std::string> values_;  // as last set, so that only those that differ are set again
  std::set<std::vector<std::size_t>> groups_;
  std::map<Sampler, Owned<cl_sampler>> samplers_;
};

}  // namespace hone::runtime
