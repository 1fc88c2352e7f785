#include "tuner/tuning/task_report.hpp"

#include <fmt/core.h>

#include "tuner/tuning/problem_choice.hpp"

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
  problems = problem_rows(*result, &described);
  if (described.is_threshold || !described.states_work) return;
  rate = work_at(workload, result->sizes) / result->winner_measurement().time_ms / 1e6;
  for (const TunedProblem& problem : result->problems)
    problem_work.push_back(work_at(workload, problem.sizes));
  rate_unit = described.work_is_flops ? "GFLOPS" : "GB/s";
}

}  // namespace hone
