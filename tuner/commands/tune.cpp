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
#include "tuner/clblast/call_timing.hpp"
#include "tuner/commands/summary.hpp"
#include "tuner/tuning/result_store.hpp"
#include "tuner/tuning/schedule/scheduler.hpp"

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
    return !family.clblast_tuner &&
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
  for (const Family& family : families) {
    for (const WeightedProblem& problem : read_problems(command.options.problems, family)) {
      for (const Precision precision : wanted) {
        if (problem.precision.value_or(precision) == precision) named.insert(precision);
      }
    }
  }
  return named.empty() ? wanted : std::vector(named.begin(), named.end());
}

std::unique_ptr<KernelProvider> choose_provider(const TuneCommand& command, const Family& first,
                                                Console& console) {
  const auto rows_or = [&](KnownRows own) {
    return command.tree.empty() ? std::move(own)
                                : KnownRows::of_tree(command.tree, kClblastDialect);
  };
  if (const ClblastOptions& clblast = command.clblast; !clblast.checkout.empty()) {
    require_checkout(clblast.checkout);
    const std::string why =
        why_library_does_not_load(clblast.library.string(), command.devices.compile_timeout_s);
    if (!why.empty() && !clblast.library.empty()) throw Error("{}", why);
    if (!why.empty() && !clblast.no_verify)
      console.tell("warning: winners will not be verified: " + why);
    return make_clblast_provider(clblast, rows_or(clblast_rows(clblast.checkout)), why);
  }
  if (command.spec.empty())
    return std::make_unique<KernelProvider>(kBuiltinSet, rows_or(KnownRows::builtin()));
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
                           const std::vector<Precision>& precisions,
                           const std::vector<DeviceGroup>& groups) {
  std::list<Task> tasks;
  for (const Precision precision : precisions) {
    for (std::size_t group = 0; group < groups.size(); ++group) {
      std::map<std::string, Task*> by_family;
      for (const Family& family : families) {
        by_family[family.name] =
            &tasks.emplace_back(setting, family, precision, groups[group][0], group);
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

// So that `hone run` knows where the winners beat the installed library.
void compare_with_library(TaskReport& report, const TuneCommand& command,
                          const std::vector<DeviceGroup>& groups, const Workers& workers,
                          Console& console) {
  if (report.ending != TaskReport::Ending::kComplete) return;
  const auto group = std::ranges::find(groups, report.device,
                                       [](const DeviceGroup& one) { return one[0].identity; });
  const std::vector<TunedProblem> before = report.result->problems;
  const std::string warning =
      time_calls(*report.result, group->at(0), command.clblast.library,
                 command.devices.compile_timeout_s + command.devices.run_timeout_s, [&] {
                   return os::stop_signal() != 0 ||
                          workers.seconds() > command.options.budget_s.value_or(1e18);
                 });
  if (!warning.empty()) console.tell(fmt::format("{}: {}", report.name(), warning));
  if (report.result->problems != before) replace_file(report.file, to_text(*report.result));
}

void print_next_step(const std::vector<TaskReport>& reports, const TuneOptions& options) {
  std::ptrdiff_t served = 0;
  std::ptrdiff_t compared = 0;
  for (const TaskReport& report : reports) {
    if (!report.result) continue;
    served += std::ranges::count_if(report.result->problems, preload::is_worth_serving);
    compared += std::ranges::count_if(report.result->problems, [](const TunedProblem& problem) {
      return problem.library_ms > 0;
    });
  }
  if (compared == 0) return;
  fmt::print("Hone is clearly faster than the installed library at {} of {} problems.\n", served,
             compared);
  if (served == 0) return;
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

  const bool compares =
      !options.problems.empty() || (!options.sizes.empty() && !command.families.empty());
  if (compares && options.budget_s &&
      std::ranges::count(families, preload::kProductFamily, &Family::name) > 0) {
    *options.budget_s *= 0.8;  // the rest is for timing the library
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
  std::ranges::stable_sort(reports, {}, &TaskReport::family);
  if (compares) {
    for (TaskReport& report : reports)
      compare_with_library(report, command, groups, *workers, console);
  }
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
