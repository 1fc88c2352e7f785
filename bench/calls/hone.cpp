#include <chrono>

#include "bench/calls/contenders.hpp"
#include "tuner/measure/statistics.hpp"

namespace {

using Clock = std::chrono::steady_clock;
Clock::duration time_enqueueing;

}  // namespace

// The linker's --wrap sends the runtime's launches through here.
extern "C" decltype(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel;
extern "C" cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                                cl_uint dimensions, const size_t* offset,
                                                const size_t* global, const size_t* local,
                                                cl_uint waits, const cl_event* wait_list,
                                                cl_event* event) {
  const Clock::time_point start = Clock::now();
  const cl_int status = __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, waits, wait_list, event);
  time_enqueueing += Clock::now() - start;
  return status;
}

namespace hone::bench {
namespace {

cl::Buffer upload(const OpenDevice& device, const std::string& bytes) {
  return {device.context, CL_MEM_COPY_HOST_PTR, bytes.size(), const_cast<char*>(bytes.data())};
}

}  // namespace

OpenclContender::OpenclContender(const OpenDevice& device, const Matrices& matrices)
    // As an application's, this queue does not profile.
    : queue_(device.context, device.device),
      a_(upload(device, matrices.a)),
      b_(upload(device, matrices.b)),
      c_(upload(device, matrices.c)) {}

std::string OpenclContender::read_c(std::size_t bytes) {
  std::string c(bytes, '\0');
  queue_.enqueueReadBuffer(c_, CL_TRUE, 0, bytes, c.data());
  return c;
}

HoneContender::HoneContender(const OpenDevice& device, const Matrices& matrices,
                             const std::string& results)
    : OpenclContender(device, matrices),
      gemm_(queue_(), "gemm", matrices.precision, {.results = results}) {}

std::vector<runtime::Argument> HoneContender::arguments(const NamedValues& sizes) const {
  std::vector<runtime::Argument> all = {
      {"alpha", 1.0}, {"beta", 0.0}, {"a", a_()}, {"b", b_()}, {"c", c_()}};
  for (const auto& [name, size] : sizes) all.emplace_back(name, size);
  return all;
}

void HoneContender::multiply(const NamedValues& sizes, std::size_t count) {
  const std::vector<runtime::Argument> call = arguments(sizes);
  for (std::size_t i = 0; i < count; ++i) gemm_.run(call);
  queue_.finish();
}

const runtime::Row& HoneContender::row_for(const NamedValues& sizes) const {
  return gemm_.prepare(arguments(sizes));
}

std::vector<double> HoneContender::host_times(const std::vector<NamedValues>& problems) {
  constexpr int kRounds = 21;
  std::vector<std::vector<double>> samples(problems.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < problems.size(); ++i) {
      const std::vector<runtime::Argument> call = arguments(problems[i]);
      time_enqueueing = {};
      const Clock::time_point start = Clock::now();
      gemm_.run(call);
      const std::chrono::duration<double, std::micro> rest = Clock::now() - start - time_enqueueing;
      samples[i].push_back(rest.count());
    }
  }
  queue_.finish();
  std::vector<double> medians;
  medians.reserve(samples.size());
  for (const std::vector<double>& times : samples) medians.push_back(median(times));
  return medians;
}

}  // namespace hone::bench
