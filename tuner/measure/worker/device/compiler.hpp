#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tuner/measure/job.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

namespace hone {

struct Program {
  cl::Program handle;  // null if it did not compile
  std::string suffix;  // of its kernels' names, where variants share it
  std::string log;     // why it did not
  double seconds = 0;
  std::string source_hash = {};
};

// Whether its programs can be asked for their kernels' arguments, which came with OpenCL 1.2.
bool tells_signatures(const OpenDevice& device);

Program compile(const OpenDevice& device, const std::string& source, const std::string& options);

// Compiles candidates, and keeps the latest so that a race need not do it again.
class Compiler {
 public:
  Compiler(const OpenDevice& device, Supervisor& supervisor)
      : device_(device), supervisor_(supervisor) {}

  // One for each of the job's candidates.
  std::vector<Program> programs_for(const Job& job, const NamedValues& sizes);

 private:
  using Key = std::pair<const Workload*, NamedValues>;

  bool compile_together(const Job& job, const NamedValues& sizes,
                        const std::vector<std::size_t>& which, std::vector<Program>& programs);

  const OpenDevice& device_;
  Supervisor& supervisor_;
  std::deque<std::pair<Key, Program>> recent_;
};

}  // namespace hone
