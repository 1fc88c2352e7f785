#pragma once

#include "tests/scheduling/fake_workers.hpp"
#include "tests/support/support.hpp"
#include "tuner/tuning/task.hpp"

namespace hone::test {

// Kernels whose winners a made-up library verifies in these routines.
class FakeProvider : public KernelProvider {
 public:
  using KernelProvider::KernelProvider;
  std::vector<std::string> routines_to_verify(const Workload& /*workload*/) const override {
    return routines;
  }
  bool has_rival(const Family& /*family*/) const override { return !library().empty(); }
  std::vector<std::string> routines;
};

// Tunes made-up families on fake workers, through the real scheduler, phases and journal.
class FakeRun : public testing::Test {
 protected:
  // Its parameters A and B each go from 1 to `values`. It has the size n, and races at a second.
  Family family(const std::string& name, int values, const std::string& more_keys = "") const;

  // Gives the device an architecture that has this row for the family "toy".
  void inherit(const Configuration& row);

  // Each family waits for those before it that it borrows from.
  std::vector<TaskReport> tune(const std::vector<Family>& families);
  Result tune(const Family& one) { return tune(std::vector{one}).at(0).result.value(); }

  // Of that kind, in the last run.
  template <typename Request>
  std::size_t job_count() const {
    return static_cast<std::size_t>(std::ranges::count_if(workers_->jobs, [](const Job& job) {
      return std::holds_alternative<Request>(job.request);
    }));
  }

  // A bowl whose bottom is A=3 B=5.
  static Fate bowl(const Configuration& values);

  TempFolder folder_;
  TuneOptions options_;
  std::vector<Precision> precisions_ = {Precision::kSingle};  // each follows the one before
  database::Table table_;
  FakeProvider provider_{"mine", KnownRows::of_tree(folder_ / "database")};
  DeviceInfo device_ = fake_device(false);
  std::function<Fate(const Job&, const Configuration&)> fate_ =
      [](const Job&, const Configuration& values) { return bowl(values); };
  std::function<void(std::list<Task>&)> watch_ = [](const std::list<Task>&) {};
  double library_ms_ = 1;
  std::size_t worker_count_ = 4;
  std::unique_ptr<FakeWorkers> workers_;
};

}  // namespace hone::test
