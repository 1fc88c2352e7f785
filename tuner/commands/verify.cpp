#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "inputs/inputs.hpp"
#include "tuner/clblast/clblast_provider.hpp"
#include "tuner/clblast/routines/routine_check.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/commands/device_choice.hpp"

namespace hone {
namespace {

struct RowToVerify {
  const Family* family = nullptr;
  Precision precision = Precision::kSingle;
  Configuration values;
  std::string skipped;                          // why, if it was
  std::map<std::string, std::string> failures;  // for each routine; empty if it passed

  bool operator==(const RowToVerify&) const = default;
};

const Family& family_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Family& family : builtin_families()) {
    if (!family.kernel_sets.contains(kClblastSet)) continue;
    if (family.name == lower_case(name)) return family;
    names.push_back(family.name);
  }
  throw UsageError("{}", unknown_name("family", name, names));
}

RowToVerify row_from_set(const std::string& text, Precision precision) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos)
    throw UsageError("--set takes FAMILY:NAME=VALUE,..., not '{}'", printable(text));
  const Family& family = family_named(std::string_view(text).substr(0, colon));
  const std::vector<std::string> names = family.parameter_names();
  // Rows are printed with blanks, and get pasted.
  std::string assignments = text.substr(colon + 1);
  std::ranges::replace(assignments, ' ', ',');
  NamedValues values;
  for (const auto& [given, value] : parse_assignments(assignments, 65536)) {
    const auto name = std::ranges::find(names, lower_case(given), lower_case);
    if (name == names.end()) throw UsageError("{}", unknown_name("parameter", given, names));
    values[*name] = value;
  }
  for (const std::string& name : names) {
    if (!values.contains(name))
      throw UsageError("--set lacks {}; {} has {}", name, family.name, join(names, ", "));
  }
  return {&family, precision, family.configuration_from(values), "", {}};
}

// The results' winners, safe or not, each once.
std::vector<RowToVerify> rows_from_results(const std::vector<std::string>& paths,
                                           const std::vector<Precision>& precisions) {
  Remarks remarks;
  const std::vector<Run> runs = load_runs(paths, remarks);
  std::vector<RowToVerify> rows;
  for (const Answer& leading : answers_of(runs, {.barred = Barred::kNoHazard}, remarks)) {
    const Run& run = leading.run();
    const Family* family = run.description;
    if (family == nullptr || !family->kernel_sets.contains(kClblastSet)) {
      remarks.note("skipped {}: it is no result for one of CLBlast's families", run.origin);
      continue;
    }
    if (std::ranges::count(precisions, run.precision) == 0) continue;
    const RowToVerify row{
        family, run.precision, family->configuration_from(leading.overall()), "", {}};
    if (leading.overall().size() < row.values.size()) {
      remarks.warn("{} lacks parameters, so they are verified with their defaults", run.origin);
    }
    if (std::ranges::count(rows, row) == 0) rows.push_back(row);
  }
  print_remarks(remarks);
  return rows;
}

std::vector<RowToVerify> rows_to_verify(const VerifyOptions& options) {
  const char* usual = options.sets.empty() ? "all" : "32";
  const std::vector<Precision> precisions =
      parse_precisions(options.precisions.empty() ? usual : options.precisions);
  std::vector<RowToVerify> rows;
  for (const std::string& text : options.sets) {
    for (const Precision precision : precisions) rows.push_back(row_from_set(text, precision));
  }
  if (!options.sets.empty()) return rows;
  rows = rows_from_results(options.results, precisions);
  if (rows.empty()) throw Error("found no result to verify");
  return rows;
}

void submit_checks(RowToVerify& row, const VerifyOptions& options, const DeviceInfo& device,
                   Pool& pool) {
  const std::vector<std::string> routines = narrow_routines(
      routines_sharing(row.family->name, row.precision,
                       options.all_routines ? Breadth::kEveryRoutine : Breadth::kQuick),
      options.gemm_only);
  if (routines.empty()) row.skipped = "no routine of the library uses it in this precision";
  if (!device.computes_in(row.precision)) row.skipped = "the device lacks this precision";
  if (!row.skipped.empty()) return;
  const auto workload = std::make_shared<Workload>();
  workload->family = *row.family;
  workload->kernel_set = kClblastSet;
  workload->precision = row.precision;
  workload->seed = 1;
  workload->library = options.library.string();
  for (const std::string& routine : routines) {
    WorkOrder order;
    order.job = {workload, {row.values}, VerifyRequest{routine}};
    order.on_outcome = [&row, routine](const Measurement& outcome) {
      const bool names_routine = outcome.ok() || outcome.status == Status::kWrongInLibrary;
      row.failures[routine] = names_routine ? outcome.detail : routine + ": " + outcome.detail;
    };
    order.on_end = [](const std::string& error, const std::string& /*warning*/) {
      if (!error.empty()) throw Error("{}", error);
    };
    pool.submit(std::move(order));
  }
}

// Returns whether the row is sound.
bool describe_row(const RowToVerify& row, std::string& text, Json& list) {
  const NamedValues values = name_values(row.family->parameter_names(), row.values);
  std::vector<std::string> passed;
  std::vector<std::string> failures;
  for (const auto& [routine, failure] : row.failures) {
    if (failure.empty()) {
      passed.push_back(routine);
    } else {
      for (const std::string& line : split(failure, '\n')) failures.push_back(line);
    }
  }
  const char* status = !row.skipped.empty() ? "skipped" : (failures.empty() ? "passed" : "failed");
  text += fmt::format("{} {} {}: {}\n", row.family->name, number_of(row.precision), status,
                      to_text(values));
  if (!row.skipped.empty()) text += fmt::format("  {}\n", row.skipped);
  for (const std::string& failure : failures) text += fmt::format("  wrong: {}\n", failure);
  if (!passed.empty()) text += fmt::format("  right: {}\n", join(passed, ", "));
  list.add(Json::object({{"family", row.family->name},
                         {"precision", number_of(row.precision)},
                         {"parameters", values},
                         {"status", status},
                         {"passed", passed},
                         {"failures", failures}}));
  return failures.empty();
}

}  // namespace

int run_verify(const VerifyOptions& options) {
  std::vector<RowToVerify> rows = rows_to_verify(options);
  const FoundLibrary library =
      find_library(options.library.string(), options.devices.compile_timeout_s);
  if (library.name.empty()) throw Error("{}", library.why_missing);
  const std::vector<DeviceGroup> groups =
      choose_devices(list_devices(options.devices.compile_timeout_s), options.devices);
  if (groups.size() > 1) throw UsageError("verify takes one model of device at a time");
  const auto tell = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  const DeviceClaim claim(groups, tell, [] { return false; });
  const std::unique_ptr<Workers> workers = make_worker_processes();
  PoolOptions settings = pool_options(groups, options.devices, 0);
  settings.tell = tell;
  Pool pool(*workers, groups, settings);
  for (RowToVerify& row : rows) submit_checks(row, options, groups[0][0], pool);
  while (!pool.is_idle()) pool.advance();

  std::string text;
  Json list = Json::list();
  bool all_sound = true;
  for (const RowToVerify& row : rows) all_sound = describe_row(row, text, list) && all_sound;
  fmt::print("{}", options.json ? list.pretty() : text);
  if (std::ranges::none_of(rows, [](const RowToVerify& row) { return row.skipped.empty(); })) {
    throw Error("nothing was verified: {}", rows[0].skipped);
  }
  return all_sound ? 0 : kExitFailed;
}

}  // namespace hone
