#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "family/run_plan.hpp"
#include "results/measurement.hpp"
#include "tuner/measure/worker/buffers.hpp"
#include "tuner/measure/worker/device/compiler.hpp"

namespace hone {

// A candidate has failed in a way that leaves the driver sound.
struct Rejection {
  Status status;
  std::string detail;
};

struct RunTime {
  double ms = 0;
  std::vector<double> launch_ms;
};

// Runs one candidate, or the reference, on a set of buffers.
class Runner {
 public:
  using Announce = std::function<void(Step)>;

  virtual ~Runner() = default;

  // The first run, during which some drivers still compile.
  virtual RunTime run_first(const Announce& announce) = 0;
  virtual std::vector<RunTime> run(std::size_t count) = 0;
};

// Its times are by the device's Timer. An impossible one is given as 0.
std::unique_ptr<Runner> make_kernel_runner(const OpenDevice& device, const Workload& workload,
                                           const Buffers& buffers, const Program& program,
                                           RunPlan plan);

// Runs a plan once, untimed, with no launch so long that a GPU's watchdog would end it.
void run_in_short_launches(const OpenDevice& device, const Workload& workload,
                           const Buffers& buffers, const Program& program, RunPlan plan);

// A library that runs with a kernel set's rows. It is loaded on first use, from the workload's
// `library` file or else the system's. Failures throw an Error.
class RowLibrary {
 public:
  virtual ~RowLibrary() = default;
  // Returns a name that changes with its content.
  virtual std::string load(const std::string& file) = 0;

  // For a kernel set that calls the library. Its times are the host's, since a routine reports only
  // the last of its launches.
  virtual std::unique_ptr<Runner> make_runner(const OpenDevice& device, const Workload& workload,
                                              const Buffers& buffers, const Configuration& row,
                                              RunPlan plan) = 0;

  // Runs a routine with the row in force, and returns what was wrong, a sentence each.
  virtual std::vector<std::string> verify(const OpenDevice& device, const Workload& workload,
                                          const Configuration& row, const std::string& routine,
                                          const std::function<void()>& before_each_call) = 0;

  // The time of a whole call as an application makes it: with the row, then the library's own.
  // The first of many times may be reported to the supervisor, and then the rest are returned.
  virtual std::vector<double> time_calls(const OpenDevice& device, const Workload& workload,
                                         const Configuration& row, const VerifyRequest& request,
                                         Supervisor& supervisor) = 0;
};

}  // namespace hone
