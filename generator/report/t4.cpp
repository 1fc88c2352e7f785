#include <algorithm>

#include "base/json.hpp"
#include "generator/report/report.hpp"

namespace hone {
namespace {

const char* invalidity_of(Status status) {
  switch (status) {
    case Status::kOk:
      return "correct";
    case Status::kCompileError:
      return "compile";
    case Status::kCompileTimeout:
    case Status::kRunTimeout:
    case Status::kAbandoned:
      return "timeout";
    case Status::kDeviceLimit:
      return "constraints";
    case Status::kWrongResult:
    case Status::kOutOfBounds:
    case Status::kWrongInLibrary:
      return "correctness";
    default:
      return "runtime";
  }
}

Json t4_entry(const Measurement& measurement, const Result& result) {
  Json runtimes = Json::list();
  Json measured = Json::list();
  if (measurement.ok()) {
    runtimes.add(measurement.time_ms);
    measured.add(Json::object({{"name", "time"}, {"value", measurement.time_ms}, {"unit", "ms"}}));
  }
  return Json::object({{"configuration", name_values(result.parameter_names, measurement.values)},
                       {"times", Json::object({{"runtimes", runtimes}})},
                       {"invalidity", invalidity_of(measurement.status)},
                       {"correctness", measurement.ok() ? 1 : 0},
                       {"measurements", measured},
                       {"objectives", std::vector<std::string>{"time"}}});
}

std::string t4_text(const Result& result, const NamedValues& sizes, const Configuration& winner,
                    const std::vector<Measurement>& measurements) {
  Json entries = Json::list();
  for (const Measurement& measurement : measurements) entries.add(t4_entry(measurement, result));
  const Json metadata = Json::object({{"timeunit", "milliseconds"},
                                      {"exporter", "Hone " HONE_VERSION},
                                      {"device", result.device.name},
                                      {"kernel", result.family},
                                      {"precision", number_of(result.precision)},
                                      {"sizes", sizes},
                                      {"winner", name_values(result.parameter_names, winner)}});
  return Json::object({{"schema_version", "1.0.0"}, {"metadata", metadata}, {"results", entries}})
      .pretty();
}

// The search's times at one of the result's problems, and all its failures.
std::vector<Measurement> measurements_at(std::size_t problem, const Result& result) {
  std::vector<Measurement> all;
  for (Measurement measurement : result.measurements) {
    measurement.time_ms =
        problem < measurement.problem_ms.size() ? measurement.problem_ms[problem] : 0;
    if (!measurement.ok() || measurement.time_ms > 0) all.push_back(std::move(measurement));
  }
  return all;
}

}  // namespace

std::map<std::string, std::string> t4_files(std::vector<Run> runs, Remarks& remarks) {
  keep_best_runs(runs, remarks);
  const bool has_one_subject = std::ranges::all_of(runs, [&](const Run& run) {
    return run.device == runs[0].device && run.kernel_set == runs[0].kernel_set;
  });
  std::map<std::string, std::string> texts;
  for (const Run& entry : entries_of(runs)) {
    if (entry.has_scores) {
      remarks.note("skipped {}: its file has scores, not times", label_of(entry));
      continue;
    }
    std::filesystem::path stem = result_path(entry).replace_extension();
    if (has_one_subject) stem = stem.filename();
    const auto add = [&](std::string text) {
      std::string name = stem.generic_string() + "_T4.json";
      for (int number = 2; texts.contains(name); ++number) {
        name = fmt::format("{}_T4.{}.json", stem.generic_string(), number);
      }
      texts[name] = std::move(text);
    };
    if (entry.problems.empty()) add(t4_text(entry, entry.sizes, entry.winner, entry.measurements));
    for (std::size_t i = 0; i < entry.problems.size(); ++i) {
      const TunedProblem& problem = entry.problems[i];
      add(t4_text(entry, problem.sizes, problem.winner, measurements_at(i, entry)));
    }
  }
  return texts;
}

}  // namespace hone
