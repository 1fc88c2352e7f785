#include "tuner/commands/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace hone {
namespace {

const char* ending_name(const TaskReport& report) {
  constexpr std::array kNames = {"complete", "partial", "skipped", "failed"};
  return kNames.at(static_cast<std::size_t>(report.ending));
}

std::string speedup_text(const Result& result) {
  const auto& baseline = result.baseline;
  if (!baseline) return "-";
  if (!baseline->speedup) {
    const auto tried =
        std::ranges::find(result.measurements, baseline->values, &Measurement::values);
    return tried == result.measurements.end() || tried->ok()
               ? "-"
               : fmt::format("{} row failed", baseline->level);
  }
  if (!result.problems.empty())
    return fmt::format("{:.2f}x {} rows", *baseline->speedup, baseline->level);
  if (baseline->values == result.winner) return fmt::format("{} row kept", baseline->level);
  return fmt::format("{:.2f}x {} row", *baseline->speedup, baseline->level);
}

std::string rate_text(double rate, const std::string& unit) {
  return fmt::format("{:.{}f} {}", rate, rate < 100 ? 1 : 0, unit);
}

std::vector<std::string> table_row(const TaskReport& report) {
  std::vector<std::string> failures;
  failures.reserve(report.failures.size());
  for (const auto& [cause, count] : report.failures)
    failures.push_back(fmt::format("{} {}", count, cause));
  std::vector<std::string> row = {report.family,
                                  std::to_string(number_of(report.precision)),
                                  "-",
                                  "-",
                                  "-",
                                  std::to_string(report.evaluations),
                                  failures.empty() ? "-" : join(failures, ", ")};
  if (!report.result) {
    row.push_back(fmt::format("{}: {}", ending_name(report), split(report.reason, '\n')[0]));
    return row;
  }
  const Result& result = *report.result;
  const Measurement& winner = result.winner_measurement();
  row[2] = fmt::format("{} +-{:.1f}%", format_time(winner.time_ms), 100 * winner.spread);
  if (report.rate) row[3] = rate_text(*report.rate, report.rate_unit);
  double all_ms = 0;
  double all_work = 0;
  for (std::size_t i = 0; i < result.problems.size(); ++i) {
    all_ms += result.problems[i].calls * result.problems[i].time_ms;
    row[2] = format_time(all_ms) + " for all calls";
    if (!report.rate || all_ms == 0) continue;
    all_work += result.problems[i].calls * report.problem_work[i];
    row[3] = rate_text(all_work / all_ms / 1e6, report.rate_unit);
  }
  row[4] = speedup_text(result);
  row.push_back(
      fmt::format("{}{}{}", result.complete ? "" : "partial: ",
                  to_text(name_values(result.parameter_names, result.winner)),
                  result.ties.empty() ? "" : fmt::format(" (ties with {})", result.ties.size())));
  return row;
}

std::string problem_table(const TaskReport& report) {
  auto [cells, rows] = report.problems;
  if (report.rate) cells[0].emplace_back("rate");
  for (std::size_t i = 0; i < report.problem_work.size(); ++i) {
    const double time_ms = report.result->problems[i].time_ms;
    cells[i + 1].push_back(
        time_ms > 0 ? rate_text(report.problem_work[i] / time_ms / 1e6, report.rate_unit) : "-");
  }
  std::string text = fmt::format("\n{}, by problem:\n{}", report.name(), format_table(cells));
  for (std::size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("row {}: {}\n", i + 1, to_text(rows[i]));
  return text;
}

Json problems_json(const Result& result) {
  Json list = Json::list();
  for (const TunedProblem& problem : result.problems) {
    Json entry = Json::object({{"sizes", problem.sizes},
                               {"calls", problem.calls},
                               {"parameters", name_values(result.parameter_names, problem.winner)},
                               {"time_ms", problem.time_ms}});
    if (problem.call_ms > 0) entry.set("call_ms", problem.call_ms);
    if (problem.library_ms > 0) entry.set("library_ms", problem.library_ms);
    list.add(std::move(entry));
  }
  return list;
}

std::string device_summary(const std::vector<const TaskReport*>& reports) {
  std::vector<std::vector<std::string>> rows = {
      {"family", "precision", "time", "rate", "speed-up", "tried", "failures", "winner"}};
  // A note that many tasks share is printed once.
  std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  std::string folder;
  for (const TaskReport* report : reports) {
    rows.push_back(table_row(*report));
    if (!report->result) continue;
    folder = report->file.parent_path().string();
    for (const std::string& note : report->result->notes) {
      auto known = std::ranges::find(notes, note, &decltype(notes)::value_type::first);
      if (known == notes.end()) known = notes.insert(known, {note, {}});
      known->second.push_back(rows.back()[0] + " " + rows.back()[1]);
    }
  }
  const Device& device = reports[0]->device;
  std::string text = printable(
      device.name + (device.architecture.empty() ? "" : " (" + device.architecture + ")"));
  text += "\n" + format_table(rows);
  for (const TaskReport* report : reports) {
    if (report->result && !report->result->problems.empty()) text += problem_table(*report);
  }
  for (const auto& [note, tasks] : notes) {
    text += fmt::format(
        "{}: {}\n", tasks.size() > 3 ? fmt::format("{} results", tasks.size()) : join(tasks, ", "),
        note);
  }
  return folder.empty() ? text : fmt::format("{}Results are in {}\n", text, folder);
}

}  // namespace

std::string summary_text(const std::vector<TaskReport>& reports) {
  std::map<Device, std::vector<const TaskReport*>> by_device;
  for (const TaskReport& report : reports) by_device[report.device].push_back(&report);
  std::vector<std::string> parts;
  parts.reserve(by_device.size());
  for (const auto& device : by_device) parts.push_back(device_summary(device.second));
  return join(parts, "\n");
}

Json summary_json(const std::vector<TaskReport>& reports) {
  Json list = Json::list();
  for (const TaskReport& report : reports) {
    Json failures = Json::object();
    for (const auto& [cause, count] : report.failures) failures.set(cause, count);
    Json entry = Json::object({{"family", report.family},
                               {"precision", number_of(report.precision)},
                               {"device", report.device.name},
                               {"status", ending_name(report)},
                               {"parameters", Json()},
                               {"time_ms", Json()},
                               {"evaluations", report.evaluations},
                               {"reused", report.reused},
                               {"failures", failures},
                               {"worker_seconds", std::round(report.worker_seconds * 10) / 10}});
    if (const auto& result = report.result) {
      entry.set("parameters", name_values(result->parameter_names, result->winner));
      entry.set("time_ms", result->winner_measurement().time_ms);
      entry.set("spread", result->winner_measurement().spread);
      if (report.rate)
        entry.set(report.rate_unit == "GFLOPS" ? "gflops" : "gb_per_s", *report.rate);
      if (result->baseline && result->baseline->speedup)
        entry.set("speedup", *result->baseline->speedup);
      if (!result->problems.empty()) entry.set("problems", problems_json(*result));
      entry.set("ties", result->ties.size());
      entry.set("verified", result->verified);
      entry.set("notes", result->notes);
      entry.set("file", report.file.string());
    } else {
      entry.set("reason", report.reason);
    }
    list.add(std::move(entry));
  }
  return list;
}

}  // namespace hone
