#pragma once

#include <functional>
#include <map>

#include "tuner/measure/job.hpp"
#include "tuner/pool/workers.hpp"

namespace hone::test {

// How one candidate fares in a fake worker.
struct Fate {
  enum class Fault { kNone, kWrong, kCrashes, kHangs, kResetsDevice };
  double time_ms = 1;
  double compile_s = 1;
  Fault fault = Fault::kNone;
  std::size_t checks = 0;  // before the job is timed, each a launch and then a copy of a second
};

// Workers that speak the real protocol, on a clock that moves only while the pool waits.
class FakeWorkers : public Workers {
 public:
  std::function<Fate(const Job&, const Configuration&)> fate = [](auto&, auto&) { return Fate(); };

  std::size_t most_contexts = SIZE_MAX;  // a further worker fails to open the device
  Timer timer = Timer::kDevice;          // what a check of the timer finds
  double library_ms = 1;                 // what a call of the library takes
  std::size_t sleeps = 0;
  std::function<void()> on_wait = [] {};

  // What happened, for tests to look at.
  std::vector<Job> jobs;
  std::size_t started = 0;
  std::size_t most_timing_at_once = 0;
  bool compiled_during_timing = false;
  bool copied_during_timing = false;
  bool launched_together = false;
  std::vector<double> resets_at_s;

  std::size_t start() override;
  void send(std::size_t worker, const Json& message) override;
  void kill(std::size_t worker) override;
  std::optional<WorkerLine> next_line(double patience_s) override;
  std::string cause_of_death(std::size_t /*worker*/) override { return "crashed with signal 11"; }
  double seconds() const override { return now_s_; }
  std::size_t sleep_count() const override { return sleeps; }

 private:
  struct Process {
    std::map<std::int64_t, std::shared_ptr<const Workload>> workloads;
    Job job;
    bool has_context = false;
    double compiles_until_s = 0;
    double times_until_s = 0;
    std::size_t checks_left = 0;
    double launches_until_s = 0;
    double copies_until_s = 0;
  };

  void open(std::size_t worker, const DeviceInfo& device);
  void compile(std::size_t worker);
  void want_turn(std::size_t worker, double at_s);
  void check(std::size_t worker);
  void time(std::size_t worker);
  std::vector<double> further_times(const Job& job, const Measurement& own) const;
  void say(std::size_t worker, double at_s, const Report& report);

  std::map<std::size_t, Process> processes_;
  std::multimap<double, WorkerLine> lines_;  // by when they arrive
  double now_s_ = 0;
};

// Of a job that screens, races or times calls.
const NamedValues& sizes_of(const Job& job);

DeviceInfo fake_device(bool is_host);

}  // namespace hone::test
