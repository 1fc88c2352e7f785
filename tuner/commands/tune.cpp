#include "tuner/commands/tune.hpp"

#include <algorithm>
#include <csignal>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "clblast/sources.hpp"
#include "family/family_reader.hpp"
#include "tuner/clblast/library.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/tuning/result_store.hpp"
#include "tuner/tuning/scheduler.hpp"
#include "tuner/tuning/summary.hpp"

namespace hone {
namespace {

std::vector<Family> choose_families(const TuneOptions& options) {
  const std::vector<Family> known =
      options.spec.empty() ? builtin_families() : std::vector{read_family(options.spec)};
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const Family& family : known) names.push_back(family.name);
  std::set<std::string> wanted;
  for (const std::string& word : options.families) {
    for (const std::string& name : split(lower_case(word), ',')) {
      if (std::ranges::find(names, name) == names.end())
        throw UsageError("{}", unknown_name("family", name, names));
      wanted.insert(name);
    }
  }
  std::vector<Family> chosen = known;
  std::erase_if(chosen, [&](const Family& family) {
    return !wanted.empty() && !wanted.contains(family.name);
  });
  return chosen;
}

void check_sizes(const TuneOptions& options, const std::vector<Family>& families) {
  std::set<std::string> known;
  for (const Family& family : families) {
    for (const auto& size : family.sizes) known.insert(size.first);
  }
  for (const auto& [name, size] : options.sizes) {
    // Scripts pass -m, -n and -k to every family alike.
    if (known.contains(name) || name == "m" || name == "n" || name == "k") continue;
    throw UsageError("{}", unknown_name("size", name, {known.begin(), known.end()}));
  }
}

std::string choose_kernel_set(const TuneOptions& options, const Family& first) {
  if (!options.clblast.empty()) return kClblastSet;
  if (options.spec.empty()) return kBuiltinSet;
  std::vector<std::string> own;
  for (const auto& set : first.kernel_sets) {
    if (set.first != kClblastSet) own.push_back(set.first);
  }
  if (own.size() != 1) {
    throw Error("{}: kernel_sets: expected exactly one set other than '{}'", options.spec.string(),
                kClblastSet);
  }
  return own[0];
}

KnownRows choose_known_rows(const TuneOptions& options, const std::string& kernel_set) {
  if (!options.tree.empty()) return KnownRows::of_tree(options.tree);
  if (kernel_set == kClblastSet) return KnownRows::of_clblast(options.clblast);
  // Rows for other kernels say nothing about the user's own, even under the same family name.
  return kernel_set == kBuiltinSet ? KnownRows::builtin()
                                   : KnownRows::of_tree(options.spec.parent_path() / "database");
}

std::string why_no_library(const TuneOptions& options) {
  if (options.clblast.empty()) return "only CLBlast's kernel set can call the library";
  try {
    const Library library(options.library.empty() ? std::nullopt : std::optional(options.library));
    return "";
  } catch (const Error& error) {
    if (!options.library.empty()) throw;
    return error.what();
  }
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
        for (const auto& lender : family.borrows) {
          if (by_family.contains(lender.first))
            by_family[family.name]->borrow_from(*by_family[lender.first]);
        }
      }
    }
  }
  return tasks;
}

}  // namespace

std::vector<TaskReport> tune(const TuneOptions& options) {
  const Stopwatch clock;
  os::catch_stop_signals();
  const std::vector<Family> families = choose_families(options);
  std::vector<Precision> precisions = parse_precisions(options.precisions);
  if (!options.spec.empty() && precisions.size() == kPrecisions.size())
    precisions = families[0].precisions;
  check_sizes(options, families);
  if (!options.clblast.empty()) require_checkout(options.clblast);

  Console console;
  const std::string kernel_set = choose_kernel_set(options, families.at(0));
  TaskSetting setting{options,
                      kernel_set,
                      choose_known_rows(options, kernel_set),
                      why_no_library(options),
                      1,
                      [&](const std::string& message) { console.tell(message); }};
  const std::vector<DeviceGroup> groups = choose_devices(
      list_devices(options.devices.compile_timeout_s + options.devices.run_timeout_s),
      options.devices);
  std::list<Task> tasks = make_tasks(setting, families, precisions, groups);

  std::int64_t buffer_bytes = 0;
  for (const Task& task : tasks) buffer_bytes = std::max(buffer_bytes, task.worker_bytes());
  const PoolOptions limits = pool_options(groups, options.devices, buffer_bytes);
  setting.workers = limits.workers;
  std::optional<DeviceClaim> claim;
  if (!std::ranges::all_of(tasks, &Task::is_done)) {
    require_writable(options.out);
    if (kernel_set == kClblastSet && !setting.why_no_library.empty() && !options.no_verify) {
      console.tell("warning: winners will not be verified: " + setting.why_no_library);
    }
    claim.emplace(groups, setting.tell, [&] {
      return os::stop_signal() != 0 || clock.seconds() > options.budget_s.value_or(1e18);
    });
  }
  Pool pool(groups, limits);
  run_tasks(tasks, pool, options, clock, console);

  std::vector<TaskReport> reports;
  for (const Task& task : tasks) reports.push_back(task.report());
  std::ranges::stable_sort(reports, {}, &TaskReport::family);
  return reports;
}

int exit_status_of(const std::vector<TaskReport>& reports) {
  if (const int signal = os::stop_signal(); signal != 0) {
    fmt::print(stderr, "hone: stopped; the same command continues from here\n");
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

int run_tune(const TuneOptions& options) {
  std::vector<TaskReport> reports;
  try {
    reports = tune(options);
  } catch (const Error&) {
    if (os::stop_signal() == 0) throw;
  }
  const bool measured =
      std::ranges::any_of(reports, [](const TaskReport& report) { return report.evaluations > 0; });
  if (options.json) {
    fmt::print("{}", summary_json(reports).pretty());
  } else if (measured) {
    fmt::print("{}", summary_text(reports));
  }
  return exit_status_of(reports);
}

}  // namespace hone
