#include "runtime/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace hone::runtime {

Function::Function(cl_program program, const std::string& name, cl_device_id device,
                   Precision precision)
    : precision_(precision) {
  cl_int status = CL_SUCCESS;
  kernel_.reset(clCreateKernel(program, name.c_str(), &status));
  require_success(status, "clCreateKernel");
  // Once local arguments are set, the answer includes them.
  own_local_bytes_ =
      query_value<cl_ulong>(clGetKernelWorkGroupInfo, CL_KERNEL_LOCAL_MEM_SIZE, kernel(), device);
}

std::optional<std::string> Function::why_over(std::int64_t limit,
                                              const PlannedLaunch& launch) const {
  std::uint64_t bytes = own_local_bytes_;
  for (const PlannedArgument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalBytes>(&argument)) bytes += local->count;
  }
  // NVIDIA's driver allows a kernel's own arrays more than it reports, but not arguments.
  if (bytes == own_local_bytes_) limit = std::max(limit, launch.local_memory_limit);
  if (std::cmp_less_equal(bytes, limit)) return std::nullopt;
  return fmt::format("{} needs {} bytes of local memory, of {}", launch.kernel, bytes, limit);
}

cl_int Function::set(cl_uint index, const PlannedArgument& argument,
                     std::span<const cl_mem> buffers) {
  if (const auto* number = std::get_if<std::int32_t>(&argument)) {
    return set_value(index, {reinterpret_cast<const char*>(number), sizeof *number});
  }
  if (const auto* typed = std::get_if<ValueBytes>(&argument)) return set_value(index, typed->bytes);
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
    return clSetKernelArg(kernel(), index, sizeof(cl_mem), &buffers[buffer->index]);
  }
  if (const auto* local = std::get_if<LocalBytes>(&argument)) {
    return clSetKernelArg(kernel(), index, local->count, nullptr);
  }
  const auto* sampler = std::get_if<Sampler>(&argument);
  if (sampler == nullptr) return set_value(index, value_bytes(argument, precision_)->bytes);
  Owned<cl_sampler>& made = samplers_[*sampler];
  cl_int status = CL_SUCCESS;
  if (!made) {
    made.reset(
        clCreateSampler(query_value<cl_context>(clGetKernelInfo, CL_KERNEL_CONTEXT, kernel()),
                        sampler->has_normalized_coordinates ? CL_TRUE : CL_FALSE,
                        CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(sampler->addressing),
                        sampler->is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status));
  }
  cl_sampler handle = made.get();
  return made ? clSetKernelArg(kernel(), index, sizeof(cl_sampler), &handle) : status;
}

cl_int Function::set_value(cl_uint index, std::string_view bytes) {
  if (values_.size() <= index) values_.resize(index + 1);
  if (values_[index] == bytes) return CL_SUCCESS;
  const cl_int status = clSetKernelArg(kernel(), index, bytes.size(), bytes.data());
  if (status == CL_SUCCESS) values_[index] = bytes;
  return status;
}

cl_int Function::enqueue(cl_command_queue queue, const PlannedLaunch& launch, cl_uint wait_count,
                         const cl_event* waits, cl_event* event) {
  const cl_int status = clEnqueueNDRangeKernel(
      queue, kernel(), static_cast<cl_uint>(launch.global.size()), nullptr, launch.global.data(),
      launch.local.empty() ? nullptr : launch.local.data(), wait_count, waits, event);
  if (status == CL_SUCCESS) groups_.insert(launch.local);
  return status;
}

}  // namespace hone::runtime
