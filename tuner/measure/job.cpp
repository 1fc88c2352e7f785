#include "tuner/measure/job.hpp"

namespace hone {

Json to_json(const Job& job) {
  return Json::object({{"kind", static_cast<int>(job.kind)},
                       {"sizes", job.sizes},
                       {"candidates", job.candidates},
                       {"best_ms", job.best_ms},
                       {"allowance_s", job.allowance_s},
                       {"routine", job.routine},
                       {"further_sizes", job.further_sizes},
                       {"further_below_ms", job.further_below_ms}});
}

Job job_from(const JsonValue& json, std::shared_ptr<const Workload> workload) {
  Job job;
  job.kind = static_cast<Job::Kind>(json["kind"].integer());
  job.workload = std::move(workload);
  job.sizes = json["sizes"].named_integers();
  for (const JsonValue& values : json["candidates"].items())
    job.candidates.push_back(values.integers());
  job.best_ms = json["best_ms"].real();
  job.allowance_s = json["allowance_s"].real();
  job.routine = json["routine"].text();
  job.further_sizes = json["further_sizes"].named_integers();
  job.further_below_ms = json["further_below_ms"].real();
  return job;
}

Json to_json(const Report& report) {
  return Json::object({{"kind", static_cast<int>(report.kind)},
                       {"step", static_cast<int>(report.step)},
                       {"turn", static_cast<int>(report.turn)},
                       {"candidate", report.candidate ? Json(*report.candidate) : Json()},
                       {"measurement", report.measurement ? to_json(*report.measurement) : Json()},
                       {"text", report.text}});
}

Report report_from(const JsonValue& json) {
  Report report;
  report.kind = static_cast<Report::Kind>(json["kind"].integer());
  report.step = static_cast<Step>(json["step"].integer());
  report.turn = static_cast<Turn>(json["turn"].integer());
  if (const auto candidate = json.find("candidate")) report.candidate = candidate->integer();
  if (const auto outcome = json.find("measurement")) {
    report.measurement = measurement_from(*outcome, (*outcome)["values"].items().size());
  }
  report.text = json["text"].text();
  return report;
}

}  // namespace hone
