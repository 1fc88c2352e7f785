#include "generator/submit/pull_request.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/markdown.hpp"

namespace hone {
namespace {

std::string device_facts(const DeviceIdentity& device, const FileList& files) {
  std::map<std::string, std::set<std::string>> facts;
  for (const ResultFile* file : files) {
    facts["Platform"].insert(file->result ? file->result->details.platform_version
                                          : file->run.driver);
    if (!file->result) continue;
    const DeviceDetails& details = file->result->details;
    facts["Driver"].insert(details.driver_version);
    facts["Hardware"].insert(
        fmt::format("{} compute units at {} MHz", details.compute_units, details.clock_mhz));
    facts["Search"].insert(file->result->search);
    if (!file->result->build_options.empty())
      facts["Build options"].insert(file->result->build_options);
  }
  Cells rows = {{"Device", std::string(trim(fmt::format("{} {} {}", device.vendor, device.type,
                                                        device.architecture)))}};
  for (const auto& [name, values] : facts)
    rows.push_back({name, join({values.begin(), values.end()}, "; ")});
  return markdown_table(rows);
}

std::string coverage_text(const DeviceIdentity& device, const UpdatePlan& plan) {
  for (const auto& [filed, coverage] : plan.coverage) {
    const bool has_name =
        filed.name == device.name || filed.name == clblast_stored_name(device.name);
    if (has_name && (filed.architecture == device.architecture || device.architecture.empty())) {
      return "### Coverage\n\n" + markdown_table(coverage_rows(coverage));
    }
  }
  return "";
}

std::string speedup_cell(const ResultFile& file) {
  if (!file.result) return "not measured";
  const auto& baseline = file.result->baseline;
  if (!baseline) return "old row cannot run";
  // A list's speed-up is that of its rows by problem.
  if (baseline->values == file.result->winner && file.result->problems.empty()) return "same row";
  return baseline->speedup ? fmt::format("{:.2f}x", *baseline->speedup) : "old row failed";
}

std::string speedup_text(const FileList& files) {
  FamilyGrid grid;
  std::set<std::string> levels;
  double log_sum = 0;
  int count = 0;
  for (const ResultFile* file : files) {
    grid.add(file->run, speedup_cell(*file));
    const auto baseline = file->result ? file->result->baseline : std::nullopt;
    if (!baseline || baseline->speedup.value_or(0) <= 0) continue;
    levels.insert(baseline->level);
    log_sum += std::log(*baseline->speedup);
    ++count;
  }
  std::string text = "### Speed-up over the rows that the device had\n\n";
  if (count > 0) {
    text += fmt::format(
        "Geometric mean: **{:.2f}x**. Each winner raced the row in force (level: {}).\n\n",
        std::exp(log_sum / count), markdown(join({levels.begin(), levels.end()}, ", ")));
  }
  return text + grid.table();
}

std::string verified_text(const FileList& files) {
  Statements checks;
  Statements notes;
  std::size_t passed = 0;
  std::map<std::string_view, std::size_t> failures;
  for (const ResultFile* file : files) {
    if (!file->result) continue;
    const Result& result = *file->result;
    for (const Measurement& one : result.measurements)
      ++(one.ok() ? passed : failures[name_of(one.status)]);
    if (!result.verified.empty())
      checks.add("Right in the library's " + join(result.verified, ", "), file->run);
    for (const std::string& note : result.notes) notes.add(note, file->run);
  }
  std::vector<std::string> lines = checks.lines();
  std::vector<std::string> causes;
  causes.reserve(failures.size());
  for (const auto& [cause, count] : failures) causes.push_back(fmt::format("{} {}", count, cause));
  if (passed > 0) {
    lines.insert(
        lines.begin(),
        fmt::format("{} candidates matched the reference, every winner among them. Rejected: {}",
                    passed, causes.empty() ? "none" : join(causes, ", ")));
  }
  std::string text = lines.empty() ? "" : "### Verified\n\n" + markdown_list(lines);
  const std::vector<std::string> said = notes.lines();
  return said.empty() ? text : text + folded("Notes of the run", markdown_list(said));
}

std::string defaults_text(const UpdatePlan& plan) {
  std::vector<std::string> moved;
  std::size_t added = 0;
  std::set<std::tuple<std::string, Precision, RowKey>> seen;
  const auto is_another_default = [&](const RowChange& change) {
    return change.key.level != Level::kDevice &&
           seen.emplace(change.family, change.precision, change.key).second;
  };
  for (const RowChange& change : plan.rows) {
    if (!is_another_default(change)) continue;
    if (!change.before) {
      ++added;
      continue;
    }
    moved.push_back(
        fmt::format("{} {}, {}", change.family, number_of(change.precision), describe(change)));
  }
  for (const RowChange& change : plan.problem_rows) {
    if (!is_another_default(change)) continue;
    moved.push_back(fmt::format("{} {}, {}: other rows by problem", change.family,
                                number_of(change.precision), describe(change.key)));
  }
  std::string text = fmt::format("## Defaults\n\n{} moved, {} new.", moved.size(), added);
  if (!plan.kept.empty()) {
    text += fmt::format(" {} kept, since some of their devices have a row but no timings.",
                        plan.kept.size());
  }
  return text + "\n\n" + markdown_list(moved);
}

}  // namespace

PullRequest describe_submission(const FileList& files, const UpdatePlan& plan,
                                const std::vector<std::string>& warnings) {
  constexpr std::size_t kMostProblems = 200;
  std::map<DeviceIdentity, FileList> devices;
  for (const ResultFile* file : files) devices[file->run.device].push_back(file);
  std::size_t added = 0;
  std::size_t changed = 0;
  for (const RowChange& change : plan.rows) {
    if (change.key.level == Level::kDevice) ++(change.before ? changed : added);
  }
  PullRequest request;
  request.title = fmt::format("{} tuning results for {}", added > 0 ? "Add" : "Update",
                              devices.size() == 1 ? printable(trim(devices.begin()->first.name))
                                                  : fmt::format("{} devices", devices.size()));
  const auto by_problem = std::ranges::count_if(plan.problem_rows, [](const RowChange& change) {
    return change.key.level == Level::kDevice;
  });
  request.summary =
      fmt::format("Device rows: {} added, {} changed{}. Generated by Hone {} from {}.", added,
                  changed, by_problem > 0 ? fmt::format(", and {} by problem", by_problem) : "",
                  HONE_VERSION, counted(files.size(), "result"));
  request.body = request.summary + "\n\n";
  if (!warnings.empty()) request.body += "## Warnings\n\n" + markdown_list(warnings);
  for (const auto& [device, its_files] : devices) {
    request.body +=
        fmt::format("## {}\n\n{}{}{}{}{}", markdown(device.name), device_facts(device, its_files),
                    coverage_text(device, plan), speedup_text(its_files),
                    problem_rows_text(its_files, kMostProblems), verified_text(its_files));
  }
  request.body += defaults_text(plan);
  request.body.pop_back();
  return request;
}

}  // namespace hone
