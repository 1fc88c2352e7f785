#include "tuner/tuning/task.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/finals/crossover.hpp"
#include "tuner/tuning/finals/finals.hpp"
#include "tuner/tuning/problem_choice.hpp"
#include "tuner/tuning/result_store.hpp"
#include "tuner/tuning/screening/forerunners.hpp"

namespace hone {
namespace {

using Ending = TaskReport::Ending;

void count_failures(const std::vector<Measurement>& measurements, TaskReport& report) {
  report.failures.clear();
  for (const Measurement& measurement : measurements) {
    if (!measurement.ok()) ++report.failures[std::string(name_of(measurement.status))];
  }
}

void add_rates(const Result& result, const Workload& workload, TaskReport& report) {
  if (workload.family.is_threshold || !workload.family.states_work) return;
  report.rate = work_at(workload, result.sizes) / result.winner_measurement().time_ms / 1e6;
  for (const TunedProblem& problem : result.problems)
    report.problem_work.push_back(work_at(workload, problem.sizes));
  report.rate_unit = workload.family.work_is_flops ? "GFLOPS" : "GB/s";
}

}  // namespace

Task::State::State(const TaskPlan& plan, Pool& pool, std::size_t group, std::size_t workers)
    : journal(plan.journal_file, plan.conditions(), plan.options.fresh),
      dispatcher(pool, group, plan.workload, journal),
      context{plan, *plan.workload, journal, dispatcher, workers, {}} {
  std::filesystem::remove_all(context.workload.scratch);
  make_folders(context.workload.scratch);
}

Task::State::~State() {
  std::error_code ignored;
  std::filesystem::remove_all(context.workload.scratch, ignored);
}

Task::Task(const TaskSetting& setting, const Family& family, Precision precision,
           const DeviceInfo& device, std::size_t group)
    : setting_(setting), group_(group) {
  report_.family = family.name;
  report_.precision = precision;
  report_.device = device.identity;
  try {
    plan_.emplace(setting.options, setting.provider, family, precision, device);
  } catch (const Skipped& skipped) {
    end(Ending::kSkipped, skipped.why);
  } catch (const Error& error) {
    end(Ending::kFailed, error.what());
  }
}

void Task::wait_for(Task& other) {
  awaited_.push_back(&other);
  other.is_awaited_ = true;
}

const Configuration* Task::likely_winner() const {
  if (done_) return report_.result ? &report_.result->winner : nullptr;
  return is_deciding() ? run_->decision->likely_winner() : nullptr;
}

RowsByFamily Task::awaited_rows() const {
  RowsByFamily rows;
  for (const Task* other : awaited_) {
    if (const Configuration* winner = other->likely_winner()) {
      rows[other->report_.family] =
          name_values(other->plan_->workload->family.parameter_names(), *winner);
    }
  }
  return rows;
}

std::vector<Configuration> Task::best_for(const TaskPlan& follower) const {
  if (run_ && run_->screening && run_->screening->has_ended_by_itself())
    return forerunners_for(follower, *plan_, run_->journal.measurements());
  if (report_.result && report_.result->search_finished == true)
    return forerunners_for(follower, *plan_, report_.result->measurements);
  return {};
}

void Task::start(Pool& pool) {
  plan_->settle(awaited_rows());
  make_folders(plan_->journal_file.parent_path());
  run_ = std::make_unique<State>(*plan_, pool, group_, setting_.workers);
  run_->borrowed = awaited_rows();
  run_->context.race_share = race_share_;
  Journal& journal = run_->journal;
  const auto strangers =
      journal.ignore([&](const Measurement& tried) { return !plan_->is_candidate(tried.values); });
  if (!strangers.empty()) {
    setting_.tell(
        fmt::format("{}: ignoring {} of the journal's configurations, which are not in the space",
                    report_.name(), strangers.size()));
  }
  run_->context.retries =
      journal.ignore_timeouts(setting_.options.compile_timeout_s, setting_.options.run_timeout_s);
  journal.ignore_failures_of(timed_calls_name({}));
  if (plan_->workload->family.is_threshold) {
    run_->decision = std::make_unique<Crossover>(run_->context);
  } else {
    if (forerunner_ != nullptr) run_->context.forerunners = forerunner_->best_for(*plan_);
    run_->screening.emplace(run_->context);
    if (hurried_) run_->screening->hurry();
  }
  report_.reused = evaluations();
  if (!run_->journal.what_changed().empty()) {
    setting_.tell(
        fmt::format("{}: starting again, as {}", report_.name(), run_->journal.what_changed()));
  } else if (report_.reused > 0) {
    setting_.tell(fmt::format("{}: resuming after {}", report_.name(),
                              counted(report_.reused, "evaluation")));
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
  if (!error().empty() || run_->borrowed != awaited_rows()) return false;
  return run_->decision ? run_->decision->dispatch() : run_->screening->dispatch();
}

const std::string& Task::error() const {
  return run_->decision || !run_->dispatcher.error().empty() ? run_->dispatcher.error()
                                                             : run_->screening->error();
}

void Task::update() {
  if (done_ || !run_) return;
  if (run_->borrowed != awaited_rows()) {
    run_->dispatcher.cancel_all();
    return run_.reset();
  }
  const bool may_end = std::ranges::all_of(awaited_, &Task::is_done);
  if (!error().empty()) {
    if (may_end) end(Ending::kFailed, error());
    return;
  }
  if (!run_->decision) {
    run_->screening->update();
    if (!run_->screening->is_done()) return;
    run_->decision = std::make_unique<Finals>(run_->context);
  }
  run_->decision->update();
  if (may_end && run_->decision->is_done()) finish(true);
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
  finish(run_->decision->lacks_only_extras());
}

void Task::finish(bool complete) {
  Result result = plan_->blank_result();
  result.complete = complete;
  result.seconds = run_->dispatcher.seconds();
  result.search_finished = run_->screening && run_->screening->has_finished_search();
  const auto why_no_winner = run_->decision->conclude(result);
  count_failures(result.measurements, report_);
  if (why_no_winner) return end(Ending::kFailed, *why_no_winner);
  if (!result.verified.empty() || plan_->times_library || plan_->workload->set().calls_library)
    result.library = setting_.provider.library();
  if (const auto note = setting_.provider.note(result.precision)) result.notes.push_back(*note);
  report_.journal = plan_->journal_file;
  // Another run may have taken the usual place since this one was planned.
  const std::filesystem::path place = place_for(plan_->blank_result(), setting_.options.out);
  report_.file = store_result(result, plan_->workload->family, place, setting_.tell);
  report_.problems = problem_rows(result, &plan_->workload->family);
  add_rates(result, *plan_->workload, report_);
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
    effort_ = effort();
    if (report_.failures.empty()) count_failures(run_->journal.measurements(), report_);
    const auto note_wrong = [&](const NamedValues& sizes, const std::vector<Measurement>& all) {
      for (const Measurement& one : all) {
        if (one.status == Status::kWrongResult || one.status == Status::kOutOfBounds)
          report_.wrong[sizes].insert(one.values);
      }
    };
    note_wrong(plan_->sizes, run_->journal.measurements());
    for (const RaceRecord& record : run_->journal.races())
      note_wrong(record.race.sizes, record.race.measurements);
  }
  run_.reset();
  done_ = true;
}

bool Task::is_ready() const {
  // On a CPU, nothing can be timed while the other's winner is verified.
  return !done_ && std::ranges::all_of(awaited_, [&](const Task* other) {
    return other->done_ || (!is_on_host() && other->likely_winner() != nullptr);
  });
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

double Task::best_ms() const {
  if (!run_) return report_.result ? report_.result->winner_measurement().time_ms : 0;
  double best = 0;
  for (const Measurement& tried : run_->journal.measurements()) {
    if (tried.ok() && (best == 0 || tried.time_ms < best)) best = tried.time_ms;
  }
  return best;
}

ByJobKind Task::work_left() const {
  if (done_) return {};
  if (is_deciding()) return run_->decision->work_left();
  if (is_threshold()) return Crossover::usual_work(*plan_);
  const std::size_t races = plan_->problems.size();
  const std::size_t calls = plan_->routines.size() + (plan_->times_library ? races : 0);
  const double unstarted = hurried_ ? 1 : usual_evaluations();
  return {run_ ? run_->screening->evaluations_left() : unstarted, static_cast<double>(races),
          static_cast<double>(calls)};
}

std::int64_t Task::worker_bytes() const {
  if (done_) return 0;
  std::int64_t most = hone::worker_bytes(*plan_->workload, plan_->sizes);
  for (std::size_t row = 0; row < plan_->row_count; ++row)
    most = std::max(most, hone::worker_bytes(*plan_->workload, plan_->problems[row].sizes));
  return most;
}

}  // namespace hone
