#include "tests/scheduling/fake_run.hpp"

#include <cmath>

#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "tuner/tuning/schedule/scheduler.hpp"

namespace hone::test {

Family FakeRun::family(const std::string& name, int values, const std::string& more_keys) const {
  std::string list = "1";
  for (int value = 2; value <= values; ++value) list += "," + std::to_string(value);
  const std::string launches =
      R"("launches": [{"kernel": "k", "arguments": ["y"], "global": ["n"]}])";
  replace_file(folder_ / "k.cl", "__kernel void k(__global float* y) { y[A] = B; }");
  replace_file(folder_ / "family.json", "{" + more_keys + launches +
                                            R"(, "version": 1, "name": ")" + name +
                                            R"(", "precisions": [32, 64],
    "parameters": {"A": {"values": [)" + list +
                                            R"(]}, "B": {"values": [)" + list + R"(]}},
    "sizes": {"n": 1024}, "race_sizes": [{"n": 2048}], "work": {"bytes": "4 * n"},
    "buffers": {"y": {"elements": "n", "role": "output"}},
    "kernel_sets": {"mine": {"sources": ["k.cl"]}},
    "reference": {"sources": ["k.cl"], )" + launches +
                                            "}}");
  return read_family(folder_ / "family.json");
}

void FakeRun::inherit(const Configuration& row) {
  device_.identity.architecture = "Z1";
  table_ = {"toy", Precision::kSingle, "mine", {"A", "B"}, {}};
  for (const Level level : {Level::kGlobal, Level::kVendor, Level::kArchitecture}) {
    table_.rows.push_back({key_at(level, {"Acme", "GPU", "Z1", ""}), row});
  }
  provider_ = FakeProvider("mine", KnownRows::of_tables({&table_}));
}

std::vector<TaskReport> FakeRun::tune(const std::vector<Family>& families) {
  options_.out = folder_ / "out";
  workers_ = std::make_unique<FakeWorkers>();
  workers_->fate = fate_;
  workers_->library_ms = library_ms_;
  const TaskSetting setting{options_, provider_, worker_count_, [](const std::string&) {}};
  std::list<Task> tasks;
  for (const Family& one : families) {
    Task& task = tasks.emplace_back(setting, one, precisions_[0], device_, 0);
    for (Task& other : tasks) {
      if (one.borrows.contains(other.report().family)) task.wait_for(other);
    }
  }
  for (const Precision precision : std::span(precisions_).subspan(1)) {
    const Task& before = tasks.back();
    tasks.emplace_back(setting, families.back(), precision, device_, 0).follow(before);
  }
  Pool pool(*workers_, {{device_}},
            {.workers = setting.workers, .compile_timeout_s = options_.compile_timeout_s});
  Console console;
  workers_->on_wait = [&] { watch_(tasks); };
  run_tasks(tasks, pool, options_, console);
  std::vector<TaskReport> reports;
  for (const Task& task : tasks) reports.push_back(task.report());
  return reports;
}

Fate FakeRun::bowl(const Configuration& values) {
  return {.time_ms =
              1 + 0.05 * static_cast<double>(std::abs(values[0] - 3) + std::abs(values[1] - 5))};
}

}  // namespace hone::test
