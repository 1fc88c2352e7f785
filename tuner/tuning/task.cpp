#include "tuner/tuning/task.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/run_plan.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/crossover.hpp"
#include "tuner/tuning/finals.hpp"
#include "tuner/tuning/result_store.hpp"

namespace hone {
namespace {

using Ending = TaskReport::Ending;

std::optional<std::string> why_skipped(const TaskSetting& setting, const Family& family,
                                       Precision precision, const DeviceInfo& device) {
  if (std::ranges::find(family.precisions, precision) == family.precisions.end()) {
    return "the family does not exist in this precision";
  }
  const auto set = family.kernel_sets.find(setting.kernel_set);
  if (set == family.kernel_sets.end())
    return fmt::format("the family has no kernel set '{}'", setting.kernel_set);
  // Storing halves needs no extension, and only CLBlast's kernels are known to compute in them.
  if (!device.computes_in(precision) &&
      (precision != Precision::kHalf || setting.kernel_set == kClblastSet)) {
    return fmt::format("the device lacks {}",
                       precision == Precision::kHalf ? "cl_khr_fp16" : "cl_khr_fp64");
  }
  if (set->second.calls_library && !setting.why_no_library.empty()) return setting.why_no_library;
  return std::nullopt;
}

Conditions conditions_of(const Result& result, const Workload& workload) {
  return {{"device", result.device.name + " " + result.device.architecture},
          {"driver", result.details.driver_version + ", " + result.details.platform_version},
          {"kernel source", result.source_hash},
          {"description", fingerprint(workload.family.text + workload.reference_source)},
          {"parameters", join(result.parameter_names, " ")},
          {"build options", result.build_options},
          {"sizes", to_text(result.sizes)},
          {"borrowed parameters", to_text(result.borrowed)},
          {"library", workload.set().calls_library ? library_name(workload) : ""}};
}

}  // namespace

struct Task::Run {
  Run(const Task& task, Pool& pool, const std::filesystem::path& journal_file)
      : journal(journal_file, conditions_of(task.blank_result(), *task.workload_),
                task.setting_.options.fresh),
        dispatcher(pool, task.group_, task.workload_, journal),
        context{task.setting_.options,
                task.device_,
                *task.workload_,
                journal,
                dispatcher,
                task.sizes_,
                task.sizes_given_,
                task.setting_.workers,
                false,
                std::nullopt,
                {}},
        scratch(task.workload_->scratch) {}

  Journal journal;
  Dispatcher dispatcher;
  TaskContext context;
  ScratchFolder scratch;
  std::optional<Screening> screening;
  std::unique_ptr<Decision> decision;
};

Task::Task(const TaskSetting& setting, const Family& family, Precision precision,
           const DeviceInfo& device, std::size_t group)
    : setting_(setting), device_(device), group_(group), sizes_(family.sizes) {
  report_.family = family.name;
  report_.precision = precision;
  report_.device = device.identity;
  if (const auto why = why_skipped(setting, family, precision, device)) {
    end(Ending::kSkipped, *why);
    return;
  }
  try {
    plan(family);
  } catch (const Error& error) {
    end(Ending::kFailed, error.what());
  }
}

void Task::plan(const Family& family) {
  const TuneOptions& options = setting_.options;
  if (options.search == "clblast" && !family.clblast_tuner)
    throw Error("CLBlast has no tuner for it");
  for (const auto& [name, size] : options.sizes) {
    if (!sizes_.contains(name)) continue;
    sizes_[name] = size;
    sizes_given_ = true;
  }
  workload_ = std::make_shared<Workload>(
      assemble_workload(family, setting_.kernel_set, report_.precision, device_, options.clblast));
  workload_->seed = options.seed;
  workload_->least_samples = options.least_samples;
  workload_->library = options.library.string();
  report_.file = options.out / result_path(blank_result());
  workload_->scratch = std::filesystem::path(report_.file).replace_extension(".scratch").string();

  // Until the lenders have winners, today's rows show whether the task is possible.
  for (const auto& lender : family.borrows) workload_->borrowed.merge(borrowed_row(lender.first));
  if (sizes_given_ && options.families.empty() && options.spec.empty()) {
    // Sizes given to all families cannot suit each one.
    const auto needs =
        constraint_rules(workload_->family, setting_.kernel_set, workload_->problem(sizes_));
    if (const auto why = family_space(workload_->family, needs).why_empty()) {
      return end(Ending::kSkipped, fmt::format("{} does not meet {}", to_text(sizes_), *why));
    }
  }
  std::vector<Rule> rules = device_rules(*workload_, sizes_, device_);
  rules.push_back(hazard_rule(*workload_, options.gemm_only, false));
  if (const auto why = family_space(workload_->family, std::move(rules)).why_empty()) {
    throw Error("no configuration at {} meets {}", to_text(sizes_), *why);
  }
  if (const auto why = why_too_large(*workload_, sizes_, device_)) throw Error("{}", *why);
}

void Task::borrow_from(Task& lender) {
  lenders_.push_back(&lender);
  lender.lends_ = true;
}

NamedValues Task::borrowed_row(const std::string& family) const {
  for (const Task* lender : lenders_) {
    const auto& result = lender->report_.result;
    if (result && result->family == family)
      return name_values(result->parameter_names, result->winner);
  }
  Result wanted = blank_result();
  wanted.family = family;
  if (const auto stored = stored_result(setting_.options.out / result_path(wanted))) {
    return name_values(stored->parameter_names, stored->winner);
  }
  const Family* described = find_builtin_family(family);
  if (described == nullptr)
    throw Error("it borrows from {}, which has no result yet", printable(family));
  const auto row = setting_.known_rows.find(family, report_.precision, device_.identity);
  return name_values(described->parameter_names(),
                     described->configuration_from(row ? row->parameters : NamedValues()));
}

Result Task::blank_result() const {
  Result result;
  result.family = report_.family;
  result.precision = report_.precision;
  result.kernel_set = setting_.kernel_set;
  result.device = device_.identity;
  result.details = device_.details;
  result.source_hash = workload_->source_hash;
  result.build_options = workload_->build_options;
  result.sizes = sizes_;
  result.borrowed = workload_->borrowed;
  result.seed = setting_.options.seed;
  result.search = setting_.options.search;
  result.parameter_names = workload_->family.parameter_names();
  return result;
}

void Task::find_known_rows(TaskContext& context) const {
  const Family& family = workload_->family;
  const std::vector<Rule> rules = device_rules(*workload_, sizes_, device_);
  const auto can_run = [&](const Configuration& values) {
    try {
      return all_meet({values}, rules);
    } catch (const Error&) {
      return false;  // A row may hold values that the description never meant, such as 0.
    }
  };
  const auto today = setting_.known_rows.find(family.name, report_.precision, device_.identity);
  const Configuration values = family.configuration_from(today ? today->parameters : NamedValues());
  if (can_run(values)) context.baseline = {values, today ? today->level : "fallback", std::nullopt};
  for (const NamedValues& row :
       setting_.known_rows.starting_points(family.name, report_.precision, device_.identity)) {
    if (can_run(family.configuration_from(row)))
      context.starting_points.push_back(family.configuration_from(row));
  }
}

void Task::start(Pool& pool) {
  workload_->borrowed.clear();
  for (const auto& lender : workload_->family.borrows)
    workload_->borrowed.merge(borrowed_row(lender.first));
  make_folders(report_.file.parent_path());
  run_ = std::make_shared<Run>(*this, pool,
                               std::filesystem::path(report_.file).replace_extension(".journal"));
  TaskContext& context = run_->context;
  context.verifies = setting_.kernel_set == kClblastSet && setting_.why_no_library.empty() &&
                     !setting_.options.no_verify;
  find_known_rows(context);
  if (workload_->family.is_threshold) {
    run_->decision = std::make_unique<Crossover>(context);
  } else {
    run_->screening.emplace(context);
    if (hurried_) run_->screening->hurry();
  }
  report_.reused = evaluations();
  if (!run_->journal.what_changed().empty()) {
    setting_.tell(fmt::format("{}: starting again, as {}", name(), run_->journal.what_changed()));
  } else if (report_.reused > 0) {
    setting_.tell(fmt::format("{}: resuming after {} evaluations", name(), report_.reused));
  }
}

bool Task::dispatch(Pool& pool) {
  if (!is_ready()) return false;
  if (!run_) {
    try {
      start(pool);
    } catch (const Error& error) {
      end(Ending::kFailed, error.what());
      return false;
    }
  }
  return run_->decision ? run_->decision->dispatch() : run_->screening->dispatch();
}

void Task::update() {
  if (done_ || !run_) return;
  if (!run_->dispatcher.error().empty()) return end(Ending::kFailed, run_->dispatcher.error());
  if (!run_->decision) {
    if (!run_->screening->error().empty()) return end(Ending::kFailed, run_->screening->error());
    if (!run_->screening->is_done()) return;
    run_->decision = std::make_unique<Finals>(run_->context);
  }
  if (run_->decision->is_done()) finish(true);
}

void Task::hurry() {
  hurried_ = true;
  if (run_ && run_->screening) run_->screening->hurry();
}

void Task::stop(const std::string& why) {
  if (done_) return;
  if (evaluations() == 0) return end(Ending::kSkipped, why + " before anything was measured");
  run_->dispatcher.cancel_all();
  if (!run_->decision) run_->decision = std::make_unique<Finals>(run_->context);
  finish(false);
}

void Task::finish(bool complete) {
  Result result = blank_result();
  result.complete = complete;
  result.seconds = run_->dispatcher.seconds();
  const auto why_no_winner = run_->decision->conclude(result);
  for (const Measurement& measurement : result.measurements) {
    if (!measurement.ok()) ++report_.failures[std::string(name_of(measurement.status))];
  }
  if (why_no_winner) return end(Ending::kFailed, *why_no_winner);

  if (report_.precision == Precision::kHalf && setting_.kernel_set == kBuiltinSet) {
    result.notes.emplace_back("half is storage only: the arithmetic is in single precision");
  }
  const Family& family = workload_->family;
  if (setting_.kernel_set == kClblastSet && !run_->context.verifies) {
    result.notes.emplace_back("the winner was not verified in the library");
  }
  if (!family.is_threshold) {
    const auto work =
        static_cast<double>(evaluate_constant(family, family.work, workload_->problem(sizes_)));
    report_.rate = work / result.winner_measurement().time_ms / 1e6;
    report_.rate_unit = family.work_is_flops ? "GFLOPS" : "GB/s";
  }
  report_.file = store_result(result, report_.file);
  report_.result = std::move(result);
  end(complete ? Ending::kComplete : Ending::kPartial, "");
}

void Task::end(Ending ending, const std::string& reason) {
  report_.ending = ending;
  report_.reason = reason;
  report_.evaluations = evaluations();
  report_.worker_seconds = cost_s();
  if (run_) {
    run_->dispatcher.cancel_all();
    const bool has_counted = !report_.failures.empty();
    for (const Measurement& measurement : run_->journal.measurements()) {
      if (!has_counted && !measurement.ok())
        ++report_.failures[std::string(name_of(measurement.status))];
    }
  }
  run_.reset();
  done_ = true;
}

bool Task::is_ready() const {
  return !done_ && std::ranges::all_of(lenders_, &Task::is_done);
}

bool Task::is_deciding() const {
  return run_ && run_->decision;
}

bool Task::is_verifying() const {
  return is_deciding() && run_->decision->is_verifying();
}

std::size_t Task::running_orders() const {
  return run_ ? run_->dispatcher.running_orders() : 0;
}

double Task::cost_s() const {
  return run_ ? run_->dispatcher.cost_s() : report_.worker_seconds;
}

double Task::expected_gain() const {
  return run_ && run_->screening && run_->screening->has_candidate()
             ? run_->screening->expected_gain()
             : 1;
}

std::size_t Task::evaluations() const {
  if (!run_) return report_.evaluations;
  return run_->decision ? run_->decision->evaluations() : run_->journal.measurements().size();
}

std::size_t Task::expected_evaluations() const {
  constexpr std::size_t kTypical = 60;
  if (done_ || is_deciding()) return evaluations();
  return run_ ? run_->screening->expected_evaluations()
              : setting_.options.evaluations.value_or(kTypical);
}

std::int64_t Task::worker_bytes() const {
  return done_ ? 0 : hone::worker_bytes(*workload_, sizes_);
}

std::string Task::name() const {
  return fmt::format("{} {}", report_.family, number_of(report_.precision));
}

}  // namespace hone
