#include "tuner/tuning/task_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/dispatcher.hpp"
#include "tuner/tuning/problem_choice.hpp"
#include "tuner/tuning/result_store.hpp"

namespace hone {
namespace {

void require_support(const KernelProvider& provider, const Family& family, Precision precision,
                     const DeviceInfo& device) {
  if (std::ranges::count(family.precisions, precision) == 0) {
    throw Skipped{"the family does not exist in this precision"};
  }
  const auto set = family.kernel_sets.find(provider.set());
  if (set == family.kernel_sets.end()) {
    throw Skipped{fmt::format("the family has no kernel set '{}'", provider.set())};
  }
  const bool is_half = precision == Precision::kHalf;
  if (!device.computes_in(precision) && (!is_half || provider.needs_half_arithmetic())) {
    throw Skipped{fmt::format("the device lacks {}", is_half ? "cl_khr_fp16" : "cl_khr_fp64")};
  }
  if (set->second.calls_library && !provider.why_no_library().empty()) {
    throw Skipped{provider.why_no_library()};
  }
}

bool can_run(const Configuration& values, const std::vector<Rule>& rules) {
  try {
    return all_meet({values}, rules);
  } catch (const Error&) {
    return false;  // A row may hold values that the description never meant, such as 0.
  }
}

// Whether each value is one that the description names for its parameter, in any of its lists.
bool is_listed(const Family& family, const Configuration& values) {
  return std::ranges::equal(family.parameters, values,
                            [&](const Parameter& parameter, std::int64_t value) {
                              const auto in = [&](const std::vector<std::int64_t>& list) {
                                return std::ranges::binary_search(list, value);
                              };
                              return value == parameter.fallback || in(parameter.values) ||
                                     std::ranges::any_of(family.stages(), [&](const Stage& stage) {
                                       return in(stage.values.at(parameter.name));
                                     });
                            });
}

}  // namespace

std::optional<Configuration> KnownStart::incumbent() const {
  if (!baseline || baseline->level == "fallback") return std::nullopt;
  return baseline->values;
}

bool PlannedProblem::allows(const Configuration& values) const {
  return can_run(values, rules);
}

TaskPlan::TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
                   Precision precision, const DeviceInfo& chosen)
    : options(given), provider(kernels), device(chosen), sizes(family.sizes) {
  require_support(provider, family, precision, device);
  workload = std::make_shared<Workload>(provider.workload(family, precision, device));
  workload->seed = options.seed;
  workload->least_samples = options.least_samples;
  routines = provider.routines_to_verify(*workload);
  // Until the other families have winners, their present rows show whether the task is possible.
  borrow({});
  choose_sizes();
  survey_space();
  known = known_start(std::nullopt);
  for (std::string& note : workload_notes(*workload, sizes, device))
    notes.push_back(std::move(note));
  file = place_for(blank_result(), options.out);
  workload->scratch = std::filesystem::path(file).replace_extension(".scratch").string();
}

void TaskPlan::choose_sizes() {
  const Family& family = workload->family;
  const std::vector<std::string> names = family.size_names();
  NamedValues given;
  for (const auto& [name, size] : options.sizes) {
    if (std::ranges::count(names, name) > 0) {
      given[name] = size;
    } else if (!options.skips_unsuited_sizes) {
      notes.push_back(fmt::format("the family has no size {}, so that was ignored", name));
    }
  }
  if (family.is_threshold && !options.single_size) {
    if (!options.problems.empty())
      notes.emplace_back("a threshold is raced at sizes of its own, so the problems were ignored");
    if (!given.empty())
      notes.push_back(
          fmt::format("a threshold is raced at sizes of its own, so {} was ignored except as the "
                      "largest of them",
                      to_text(given)));
    return;
  }
  sizes = family.sizes_with(given);
  sizes_given = !given.empty() || !options.problems.empty();

  std::vector<WeightedProblem> wanted = family.problems;
  if (!given.empty() && !wanted.empty()) wanted = {{sizes, 1, std::nullopt}};
  if (!options.problems.empty()) wanted = read_problems(options.problems, family);
  if (wanted.empty()) return;
  wanted = problems_in(wanted, workload->precision);
  if (wanted.empty()) throw Skipped{"no problem is in this precision"};
  const ProblemChoice choice = choose_problems(std::move(wanted), !sizes_given, *workload, device);
  for (const WeightedProblem& problem : choice.problems)
    problems.push_back({problem.sizes, problem.calls, {}, {}});
  notes.insert(notes.end(), choice.notes.begin(), choice.notes.end());
  sizes = problems[0].sizes;
}

// Throws if nothing in it can run.
void TaskPlan::survey_space() {
  const Family& family = workload->family;
  if (sizes_given && options.skips_unsuited_sizes) {
    const auto needs = constraint_rules(family, provider.set(), workload->problem(sizes));
    if (const auto why = family_space(family, needs).why_empty()) {
      throw Skipped{fmt::format("{} does not meet {}", to_text(sizes), *why)};
    }
  }
  std::vector<Rule> rules = device_rules(*workload, sizes, device);
  rules.push_back(hazard_rule(*workload, options.waives_hazards, false));
  const Space space = family_space(family, std::move(rules));
  space_size = space.estimated_size();
  if (const auto why = space.why_empty()) {
    throw Error("no configuration at {} meets {}", to_text(sizes), *why);
  }
  if (const auto why = why_too_large(*workload, sizes, device)) throw Error("{}", *why);
}

void TaskPlan::borrow(const RowsByFamily& fresh) {
  workload->borrowed.clear();
  for (const auto& other : workload->family.borrows)
    workload->borrowed.merge(borrowed_row(other.first, fresh));
}

NamedValues TaskPlan::borrowed_row(const std::string& family, const RowsByFamily& fresh) const {
  if (fresh.contains(family)) return fresh.at(family);
  Result wanted = blank_result();
  wanted.family = family;
  if (const auto stored = stored_result(options.out / result_path(wanted))) {
    return name_values(stored->parameter_names, stored->winner);
  }
  const Family* described = find_builtin_family(family);
  if (described == nullptr)
    throw Error("it borrows from {}, which has no result yet", printable(family));
  const auto row = provider.rows().find(family, workload->precision, device.identity);
  return name_values(described->parameter_names(),
                     described->configuration_from(row ? row->parameters : NamedValues()));
}

void TaskPlan::settle(const RowsByFamily& fresh) {
  // Workers may know the old one, and are never sent a workload twice.
  workload = std::make_shared<Workload>(*workload);
  borrow(fresh);
  known = known_start(sizes_given && problems.empty() ? std::optional(sizes) : std::nullopt);
  for (PlannedProblem& problem : problems) {
    problem.rules = device_rules(*workload, problem.sizes, device);
    problem.known = known_start(problem.sizes);
  }
}

// Without sizes, the rows for all of them.
KnownStart TaskPlan::known_start(const std::optional<NamedValues>& at) const {
  const Family& family = workload->family;
  const std::vector<Rule> rules = device_rules(*workload, at.value_or(sizes), device);
  const KnownRows& rows = provider.rows();
  KnownStart start;
  const auto current =
      rows.find(family.name, workload->precision, device.identity, at.value_or(NamedValues()));
  const Configuration values =
      family.configuration_from(current ? current->parameters : NamedValues());
  if (can_run(values, rules))
    start.baseline = {values, current ? current->level : "fallback", std::nullopt};
  start.is_inherited =
      start.baseline && !device.identity.architecture.empty() && hazard_of(values) == nullptr &&
      (start.baseline->level == "device" || start.baseline->level == "architecture");
  for (const NamedValues& row : rows.starting_points(family.name, workload->precision,
                                                     device.identity, at.value_or(NamedValues()))) {
    if (can_run(family.configuration_from(row), rules))
      start.starting_points.push_back(family.configuration_from(row));
  }
  return start;
}

bool TaskPlan::is_candidate(const Configuration& values) const {
  const auto is_known = [&](const KnownStart& start) {
    return (start.baseline && start.baseline->values == values) ||
           std::ranges::count(start.starting_points, values) > 0;
  };
  if (is_known(known) || std::ranges::any_of(problems, is_known, &PlannedProblem::known))
    return true;
  if (!is_listed(workload->family, values)) return false;
  if (problems.empty()) return can_run(values, device_rules(*workload, sizes, device));
  return std::ranges::any_of(problems,
                             [&](const PlannedProblem& problem) { return problem.allows(values); });
}

Result TaskPlan::blank_result() const {
  Result result;
  result.family = workload->family.name;
  result.precision = workload->precision;
  result.kernel_set = provider.set();
  result.device = device.identity;
  result.details = device.details;
  if (!workload->family.file.empty())
    result.requirements = requirements_of(workload->family, provider.set(), workload->precision);
  result.source_hash = workload->source_hash;
  result.build_options = workload->build_options;
  result.sizes = sizes;
  for (const PlannedProblem& problem : problems)
    result.problems.push_back({problem.sizes, problem.calls, {}});
  result.notes = notes;
  result.borrowed = workload->borrowed;
  result.seed = options.seed;
  result.search = name_of(options.search);
  if (device.timer == Timer::kHost) result.timer = "host";
  result.parameter_names = workload->family.parameter_names();
  return result;
}

Conditions TaskPlan::conditions() const {
  std::string listed;
  for (const PlannedProblem& problem : problems) listed += to_text(problem.sizes) + ';';
  return {{"device", device.identity.name + " " + device.identity.architecture},
          {"driver", device.details.driver_version + ", " + device.details.platform_version +
                         (device.timer == Timer::kHost ? ", timed by the host" : "")},
          {"kernel source", workload->source_hash},
          {"description", workload->description_hash},
          {"parameters", join(workload->family.parameter_names(), " ")},
          {"build options", workload->build_options},
          {"sizes", problems.empty()
                        ? to_text(sizes)
                        : fmt::format("{} problems, {}", problems.size(), fingerprint(listed))},
          {"borrowed parameters", to_text(workload->borrowed)},
          {"library", workload->set().calls_library ? library_name(*workload) : ""}};
}

const Hazard* TaskPlan::hazard_of(const Configuration& values) const {
  return workload->family.find_hazard(provider.set(), values, workload->precision,
                                      options.waives_hazards);
}

}  // namespace hone
