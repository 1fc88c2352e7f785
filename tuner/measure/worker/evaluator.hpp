#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/worker/checker.hpp"

namespace hone {

// Does a worker's jobs on its device.
class Evaluator {
 public:
  Evaluator(const DeviceInfo& device, Supervisor& supervisor, RowLibrary& library);

  const DeviceInfo& device() const { return device_.info; }

  struct Ending {
    // A kernel went wrong and may have damaged anything, so some candidates have no outcome.
    bool spoilt = false;
    std::string warning;
  };

  // Throws a cl::Error if the driver fails, and an Error if no candidate can work.
  Ending run(const Job& job);

 private:
  struct Entrant {
    std::size_t index = 0;
    Measurement measurement;
    Program program;
    std::unique_ptr<Runner> runner;
    RunTime first;
    double shortest_possible_ms = 0;
    double run_ms = 0;  // the latest estimate
    std::vector<double> samples_ms;
    std::vector<std::vector<double>> launch_samples_ms;  // for each launch
    bool reported = false;
  };

  Ending run(const Job& job, const ScreenRequest& request);
  Ending run(const Job& job, const RaceRequest& request);
  Ending run(const Job& job, const VerifyRequest& request);

  std::vector<Entrant> prepare(const Job& job, const NamedValues& sizes, bool shares_reference);
  bool check_all(const Workload& workload, std::vector<Entrant>& entrants);
  bool check(Entrant& entrant);
  void sample(Entrant& entrant, Buffers& buffers, const BurstRule& rule);
  void screen(const Workload& workload, const ScreenRequest& request, Entrant& entrant);
  bool time_further(const Workload& workload, const ScreenRequest& request, Entrant& entrant);
  std::string race(const Workload& workload, double allowance_s, std::vector<Entrant>& entrants);
  static void sum_up(const Workload& workload, Entrant& entrant);
  void report(Entrant& entrant);
  void reject(Entrant& entrant, const Rejection& rejection);

  Supervisor& supervisor_;
  RowLibrary& library_;
  OpenDevice device_;
  Compiler compiler_;
  std::optional<Checker> checker_;
  std::optional<Buffers> further_buffers_;  // of the checker's workload
  std::map<const Workload*, Program> references_;
};

}  // namespace hone
