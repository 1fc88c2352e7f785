#include "tuner/tuning/task_report.hpp"

#include <fmt/core.h>

#include "family/run_plan.hpp"

namespace hone {

std::string TaskReport::name() const {
  return fmt::format("{} {}", family, number_of(precision));
}

void TaskReport::count_failures(const std::vector<Measurement>& measurements) {
  failures.clear();
  for (const Measurement& measurement : measurements) {
    if (!measurement.ok()) ++failures[std::string(name_of(measurement.status))];
  }
}

void TaskReport::set_result(Result stored, const Workload& workload) {
  result = std::move(stored);
  const Family& described = workload.family;
  if (described.is_threshold) return;
  const auto work = evaluate_constant(described, described.work, workload.problem(result->sizes));
  rate = static_cast<double>(work) / result->winner_measurement().time_ms / 1e6;
  rate_unit = described.work_is_flops ? "GFLOPS" : "GB/s";
}

}  // namespace hone
