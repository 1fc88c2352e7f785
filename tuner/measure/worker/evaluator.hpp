#pragma once

#include <map>

#include "tuner/measure/worker/entrant.hpp"

namespace hone {

// Does a worker's jobs on its device.
class Evaluator {
 public:
  // Without a library, no job may need one.
  Evaluator(const DeviceInfo& device, cl_device_id handle, Supervisor& supervisor,
            RowLibrary* library);
  // A job that was given up may have left a launch running.
  ~Evaluator() { clFinish(device_.queue()); }

  const DeviceInfo& device() const { return device_.info; }

  // Returns the job's last report. Throws a cl::Error if the driver fails, and an Error if no
  // candidate can work.
  Report run(const Job& job);

 private:
  using Entrants = std::vector<Entrant>;

  // Each returns its warnings, a line for each.
  std::string run(const Job& job, const ScreenRequest& request);
  std::string run(const Job& job, const RaceRequest& request);
  std::string run(const Job& job, const VerifyRequest& request);

  Checker* find_kept(const Workload& workload, const NamedValues& sizes);
  Checker& keep(const Workload& workload, const NamedValues& sizes, bool stays);
  void upload(Buffers& buffers);
  void give_runner(const Workload& workload, const NamedValues& sizes, Checker& checker,
                   Entrant& entrant);
  Entrants enter(const Job& job, const NamedValues& sizes, const std::vector<Program>& programs,
                 Checker& checker);
  std::vector<Program> compile(const Job& job, const NamedValues& sizes);
  void time_further(const Workload& workload, const ScreenRequest& request, Entrant& entrant);
  std::string race(const Workload& workload, double allowance_s, Entrants& entrants);

  // Does this for each entrant, and leaves those that have no outcome yet.
  void for_each(Entrants& entrants, const std::function<void(Entrant&)>& step);

  Supervisor& supervisor_;
  RowLibrary* library_;
  OpenDevice device_;
  Compiler compiler_;
  // The buffers of the workload that was screened last, by their sizes.
  struct Kept {
    std::unique_ptr<Checker> checker;
    bool stays = false;  // else it goes when other sizes are screened
  };
  const Workload* kept_workload_ = nullptr;
  std::map<NamedValues, Kept> kept_;
  std::map<const Workload*, Program> references_;
};

}  // namespace hone
