#include "tuner/commands/tune.hpp"

#include <algorithm>
#include <csignal>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "clblast/checkout.hpp"
#include "clblast/dialect.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "tuner/commands/summary.hpp"
#include "tuner/tuning/result_store.hpp"
#include "tuner/tuning/schedule/scheduler.hpp"
#include "tuner/tuning/screening/forerunners.hpp"

namespace hone {
namespace {

std::vector<Family> choose_families(const TuneCommand& command) {
  const std::vector<Family> known =
      command.spec.empty() ? builtin_families() : std::vector{read_family(command.spec)};
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const Family& family : known) names.push_back(family.name);
  std::set<std::string> wanted;
  for (const std::string& word : command.families) {
    for (const std::string& name : split(lower_case(word), ',')) {
      if (std::ranges::find(names, name) == names.end())
        throw UsageError("{}", unknown_name("family", name, names));
      wanted.insert(name);
    }
  }
  std::vector<Family> chosen = known;
  std::erase_if(chosen, [&](const Family& family) {
    if (!wanted.empty() || !command.spec.empty())
      return !wanted.empty() && !wanted.contains(family.name);
    // "All" are then those that CLBlast has.
    return !family.foreign_tuner &&
           (!command.clblast.checkout.empty() || command.options.search == SearchMode::kListed);
  });
  return chosen;
}

void check_sizes(const TuneOptions& options, const std::vector<Family>& families) {
  std::set<std::string> known;
  for (const Family& family : families) {
    for (const std::string& name : family.size_names()) known.insert(name);
  }
  for (const auto& [name, size] : options.sizes) {
    // Scripts pass -m, -n and -k to every family alike.
    if (known.contains(name) || name == "m" || name == "n" || name == "k") continue;
    throw UsageError("{}", unknown_name("size", name, {known.begin(), known.end()}));
  }
}

// Also reads the file before anything else is done, so that its faults come first.
std::vector<Precision> precisions_of_problems(const TuneCommand& command,
                                              const std::vector<Family>& families,
                                              const std::vector<Precision>& wanted) {
  if (command.families.empty() && command.spec.empty()) {
    throw UsageError("--problems needs a family, as in: hone tune gemm --problems FILE");
  }
  std::set<Precision> named;
  Remarks remarks;
  for (const Family& family : families) {
    for (const WeightedProblem& problem :
         read_problems(command.options.problems, family, &remarks)) {
      for (const Precision precision : wanted) {
        if (problem.precision.value_or(precision) == precision) named.insert(precision);
      }
    }
  }
  print_remarks(remarks);
  return named.empty() ? wanted : std::vector(named.begin(), named.end());
}

std::unique_ptr<KernelProvider> choose_provider(const TuneCommand& command, const Family& first,
                                                Console& console) {
  const auto rows_or = [&](KnownRows own) {
    return command.tree.empty() ? std::move(own)
                                : KnownRows::of_tree(command.tree, kClblastDialect);
  };
  const ClblastOptions& clblast = command.clblast;
  const auto load_library = [&] {
    return find_library(clblast.library.string(), command.devices.compile_timeout_s);
  };
  if (!clblast.checkout.empty()) {
    require_checkout(clblast.checkout);
    const FoundLibrary library = load_library();
    if (library.name.empty() && !clblast.library.empty()) throw Error("{}", library.why_missing);
    if (library.name.empty() && !clblast.no_verify)
      console.tell("warning: winners will not be verified: " + library.why_missing);
    return make_clblast_provider(clblast, rows_or(clblast_rows(clblast.checkout)), library);
  }
  if (command.spec.empty()) {
    const bool may_compare = !command.options.problems.empty() || !command.options.sizes.empty();
    return make_builtin_provider(clblast, command.options, rows_or(KnownRows::builtin()),
                                 may_compare ? load_library() : FoundLibrary());
  }
  std::vector<std::string> own;
  for (const auto& set : first.kernel_sets) {
    if (!set.second.is_foreign) own.push_back(set.first);
  }
  if (own.size() != 1) {
    throw Error("{}: kernel_sets: expected exactly one set other than '{}'", command.spec.string(),
                kClblastSet);
  }
  // Rows for other kernels say nothing about the user's own, even under the same family name.
  return std::make_unique<KernelProvider>(
      own[0],
      rows_or(own[0] == kBuiltinSet ? KnownRows::builtin()
                                    : KnownRows::of_tree(command.spec.parent_path() / "database")));
}

std::list<Task> make_tasks(const TaskSetting& setting, const std::vector<Family>& families,
                           std::vector<Precision> precisions,
                           const std::vector<DeviceGroup>& groups) {
  std::ranges::sort(precisions, {}, place_in_run);
  std::list<Task> tasks;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::map<std::string, const Task*> narrower;
    for (const Precision precision : precisions) {
      std::map<std::string, Task*> by_family;
      for (const Family& family : families) {
        Task& task = tasks.emplace_back(setting, family, precision, groups[group][0], group);
        by_family[family.name] = &task;
        if (narrower.contains(family.name)) task.follow(*narrower[family.name]);
        if (!task.is_done() && precision != Precision::kHalf) narrower[family.name] = &task;
      }
      for (const Family& family : families) {
        for (const auto& other : family.borrows) {
          if (by_family.contains(other.first))
            by_family[family.name]->wait_for(*by_family[other.first]);
        }
      }
    }
  }
  return tasks;
}

void print_next_step(const std::vector<TaskReport>& reports, const TuneOptions& options) {
  std::size_t served = 0;
  std::size_t compared = 0;
  double library_ms = 0;
  double saved_ms = 0;
  std::size_t nearby = 0;
  std::size_t gaining = 0;
  for (const TaskReport& report : reports) {
    if (!report.result) continue;
    for (const Surroundings& around : report.result->surroundings) {
      nearby += around.points.size();
      for (const Surroundings::Point& point : around.points)
        gaining +=
            point.library_ms >= preload::kLeastGainAtCorners * std::ranges::min(point.call_ms) ? 1
                                                                                               : 0;
    }
    for (const TunedProblem& problem : report.result->problems) {
      compared += problem.library_ms > 0 ? 1 : 0;
      library_ms += problem.calls * problem.library_ms;
      if (!preload::is_worth_serving(problem)) continue;
      ++served;
      saved_ms += problem.calls * (problem.library_ms - problem.call_ms);
    }
  }
  if (compared == 0) return;
  fmt::print(
      "Hone is clearly faster than the installed library at {} of {} problems{}.\n", served,
      compared,
      nearby == 0 ? "" : fmt::format(", and at {} of {} sizes around them", gaining, nearby));
  if (served == 0) return;
  fmt::print("The listed calls take {} in the library, of which hone run will save {}.\n",
             format_time(library_ms), format_time(saved_ms));
  fmt::print("Next: hone run {}-- PROGRAM\n",
             options.out == TuneOptions().out ? "" : "--results " + options.out.string() + " ");
}

}  // namespace

std::vector<TaskReport> tune(const TuneCommand& command) {
  const std::unique_ptr<Workers> workers = make_worker_processes();
  os::catch_stop_signals();
  TuneOptions options = command.options;
  options.skips_unsuited_sizes = command.families.empty() && command.spec.empty();
  options.compile_timeout_s = command.devices.compile_timeout_s;
  options.run_timeout_s = command.devices.run_timeout_s;
  options.waives_hazards = command.clblast.gemm_only;
  if (!options.list) list_clblast_candidates(options);
  const std::vector<Family> families = choose_families(command);
  std::vector<Precision> precisions = parse_precisions(command.precisions);
  if (!command.spec.empty() && precisions.size() == kPrecisions.size())
    precisions = families[0].precisions;
  check_sizes(options, families);
  if (!options.problems.empty()) precisions = precisions_of_problems(command, families, precisions);
  if (!options.budget_s && !options.evaluations) {
    options.search_budget_s = families[0].budget_s;
    options.evaluations = families[0].budget_evaluations;
  }

  Console console;
  const std::unique_ptr<KernelProvider> provider =
      choose_provider(command, families.at(0), console);
  TaskSetting setting{options, *provider, 1,
                      [&](const std::string& message) { console.tell(message); }};
  std::vector<DeviceGroup> groups = choose_devices(
      list_devices(command.devices.compile_timeout_s + command.devices.run_timeout_s),
      command.devices);
  std::list<Task> tasks = make_tasks(setting, families, precisions, groups);

  std::int64_t buffer_bytes = 0;
  for (const Task& task : tasks) buffer_bytes = std::max(buffer_bytes, task.worker_bytes());
  PoolOptions limits = pool_options(groups, command.devices, buffer_bytes);
  limits.tell = setting.tell;
  setting.workers = limits.workers;
  std::optional<DeviceClaim> claim;
  if (!std::ranges::all_of(tasks, &Task::is_done)) {
    require_writable(options.out);
    claim.emplace(groups, setting.tell, [&] {
      return os::stop_signal() != 0 || workers->seconds() > options.budget_s.value_or(1e18);
    });
  }
  {
    Pool pool(*workers, groups, limits);
    if (claim && claim->is_held()) check_timers(pool, groups, setting.tell);
    run_tasks(tasks, pool, options, console);
  }

  std::vector<TaskReport> reports;
  for (const Task& task : tasks) reports.push_back(task.report());
  std::ranges::stable_sort(reports, {}, [](const TaskReport& report) {
    return std::tie(report.family, report.precision);
  });
  return reports;
}

int exit_status_of(const std::vector<TaskReport>& reports) {
  if (const int signal = os::stop_signal(); signal != 0) {
    os::write_error("hone: stopped; the same command continues from here\n");
    return signal == SIGINT ? kExitInterrupted : 128 + signal;
  }
  if (std::ranges::find(reports, TaskReport::Ending::kFailed, &TaskReport::ending) != reports.end())
    return kExitFailed;
  if (std::ranges::any_of(reports,
                          [](const TaskReport& report) { return report.result.has_value(); }))
    return 0;
  fmt::print(stderr, "hone: nothing was tuned: {}\n", reports.at(0).reason);
  return kExitFailed;
}

int run_tune(const TuneCommand& command) {
  std::vector<TaskReport> reports;
  try {
    reports = tune(command);
  } catch (const Error&) {
    if (os::stop_signal() == 0) throw;
  }
  const bool measured =
      std::ranges::any_of(reports, [](const TaskReport& report) { return report.evaluations > 0; });
  if (command.json) {
    fmt::print("{}", summary_json(reports).pretty());
  } else if (measured) {
    fmt::print("{}", summary_text(reports));
    print_next_step(reports, command.options);
  }
  return exit_status_of(reports);
}

}  // namespace hone
