#include "tuner/tuning/task_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/problems.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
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

// Whether each value is one that the description names for its parameter, in any of its lists.
bool is_listed(const Family& family, const Configuration& values) {
  const auto is_named = [&](const Parameter& parameter, std::int64_t value) {
    const auto is_in_stage = [&](const Stage& stage) {
      return std::ranges::binary_search(stage.values.at(parameter.name), value);
    };
    return value == parameter.fallback || std::ranges::binary_search(parameter.values, value) ||
           std::ranges::any_of(family.stages(), is_in_stage);
  };
  return std::ranges::equal(family.parameters, values, is_named);
}

}  // namespace

std::optional<Configuration> KnownStart::incumbent() const {
  if (!baseline || baseline->level == "fallback") return std::nullopt;
  return baseline->values;
}

bool PlannedProblem::allows(const Configuration& values) const {
  try {
    return all_meet({values}, rules);
  } catch (const Error&) {
    return false;  // A row may hold values that the description never meant, such as 0.
  }
}

TaskPlan::TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
                   Precision precision, const DeviceInfo& chosen)
    : options(given), provider(kernels), device(chosen), sizes(family.sizes) {
  require_support(provider, family, precision, device);
  workload = std::make_shared<Workload>(provider.workload(family, precision, device));
  workload->device = device.facts();
  workload->seed = options.seed;
  workload->least_samples = options.least_samples;
  routines = provider.routines_to_verify(*workload);
  // Until the other families have winners, their present rows show whether the task is possible.
  borrow({});
  const NamedValues named = given_sizes();
  if (family.is_threshold) {
    choose_threshold_sizes(named);
  } else {
    choose_problems(named);
  }
  survey_space();
  for (std::string& note : workload_notes(*workload, sizes, device))
    notes.push_back(std::move(note));
  settle({});
}

NamedValues TaskPlan::given_sizes() {
  const std::vector<std::string> names = workload->family.size_names();
  NamedValues given;
  for (const auto& [name, size] : options.sizes) {
    if (std::ranges::count(names, name) > 0) {
      given[name] = size;
    } else if (!options.skips_unsuited_sizes) {
      notes.push_back(fmt::format("the family has no size {}, so that was ignored", name));
    }
  }
  return given;
}

void TaskPlan::add_problem(const NamedValues& at, double calls) {
  problems.push_back({at, calls, work_at(*workload, at)});
}

void TaskPlan::choose_problems(const NamedValues& given) {
  const Family& family = workload->family;
  const bool are_own = given.empty() && options.problems.empty();
  if (!are_own) trust = Trust::kNone;
  sizes = family.sizes_with(given);
  is_list = !family.problems.empty() || !options.problems.empty();
  if (!is_list) {
    add_problem(sizes);
    // Whoever names a size wants the winner for that size.
    for (const NamedValues& further : family.race_sizes) {
      if (are_own && further != sizes) add_problem(further);
    }
    return;
  }
  std::vector<WeightedProblem> wanted = family.problems;
  if (!given.empty()) wanted = {{sizes, 1, std::nullopt}};
  if (!options.problems.empty()) wanted = read_problems(options.problems, family);
  wanted = problems_in(wanted, workload->precision);
  if (wanted.empty()) throw Skipped{"no problem is in this precision"};
  for (const WeightedProblem& problem :
       tunable_problems(std::move(wanted), are_own, *workload, device, notes))
    add_problem(problem.sizes, problem.calls);
  row_count = problems.size();
  sizes = problems[0].sizes;
  times_library = !are_own && !options.skips_unsuited_sizes && provider.has_rival(family);
}

// Each value of the threshold is a problem, with every size at that value.
void TaskPlan::choose_threshold_sizes(const NamedValues& given) {
  if (options.single_size) return add_problem(sizes = workload->family.sizes_with(given));
  if (!options.problems.empty())
    notes.emplace_back("a threshold is raced at sizes of its own, so the problems were ignored");
  const std::vector<std::int64_t>& values = workload->family.parameters[0].values;
  std::int64_t largest = values.back();
  if (!given.empty()) {
    largest = largest_of(given);
    notes.push_back(fmt::format(
        "a threshold is raced at sizes of its own, so {} was ignored except as the largest of them",
        to_text(given)));
  }
  for (const std::int64_t value : values) {
    NamedValues at = sizes;
    for (auto& size : at) size.second = value;
    if (!problems.empty() && (value > largest || problems.size() == options.evaluations ||
                              why_too_large(*workload, at, device)))
      break;
    if (value > 0) add_problem(at);
  }
}

// Throws if nothing in it can run.
void TaskPlan::survey_space() {
  const Family& family = workload->family;
  if (trust == Trust::kNone && options.skips_unsuited_sizes) {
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
  place_for(blank_result(), options.out);  // refuses a folder that a newer Hone has written
  journal_file = journal_for(blank_result(), conditions(), options.out);
  workload->scratch = std::filesystem::path(journal_file).replace_extension(".scratch").string();

  // A row that serves several sizes is the database's overall row.
  const bool asks_by_size = is_list || trust == Trust::kNone;
  for (PlannedProblem& problem : problems) {
    problem.rules = device_rules(*workload, problem.sizes, device);
    problem.known = known_start(problem, asks_by_size ? problem.sizes : NamedValues());
  }
  known = is_list ? known_start(problems[0], {}) : problems[0].known;
  const bool is_inherited =
      known.baseline && !device.identity.architecture.empty() && is_safe(known.baseline->values) &&
      (known.baseline->level == "device" || known.baseline->level == "architecture");
  if (trust != Trust::kNone) trust = is_inherited ? Trust::kInherited : Trust::kSome;
}

// Those of the database's rows for the sizes `asked` that can run the problem.
KnownStart TaskPlan::known_start(const PlannedProblem& problem, const NamedValues& asked) const {
  const Family& family = workload->family;
  const KnownRows& rows = provider.rows();
  const Request request{.sizes = asked, .compute_units = device.details.compute_units};
  KnownStart start;
  const auto current = rows.find(family.name, workload->precision, device.identity, request);
  const Configuration values =
      family.configuration_from(current ? current->parameters : NamedValues());
  if (problem.allows(values))
    start.baseline = {values, current ? current->level : "fallback", std::nullopt};
  for (const NamedValues& row :
       rows.starting_points(family.name, workload->precision, device.identity, request)) {
    if (problem.allows(family.configuration_from(row)))
      start.starting_points.push_back(family.configuration_from(row));
  }
  const auto global =
      rows.find(family.name, workload->precision, {"", device.identity.type, "", ""}, request);
  if (!global || !global->is_by_problem) return start;
  const Configuration portable = family.configuration_from(global->parameters);
  if (!problem.allows(portable)) return start;
  start.portable = portable;
  std::erase(start.starting_points, portable);
  start.starting_points.insert(start.starting_points.begin(), portable);
  return start;
}

bool TaskPlan::is_candidate(const Configuration& values) const {
  const auto is_known = [&](const KnownStart& start) {
    return (start.baseline && start.baseline->values == values) ||
           std::ranges::count(start.starting_points, values) > 0;
  };
  return is_known(known) || std::ranges::any_of(problems, [&](const PlannedProblem& problem) {
           return is_known(problem.known) ||
                  (is_listed(workload->family, values) && problem.allows(values));
         });
}

std::int64_t TaskPlan::memory_bytes() const {
  return std::min(device.global_bytes, static_cast<std::int64_t>(os::memory_bytes()));
}

bool TaskPlan::fits_in(std::size_t problem, std::int64_t bytes) const {
  return !why_too_large(*workload, problems[problem].sizes, device) &&
         worker_bytes(*workload, problems[problem].sizes) <= bytes;
}

Result TaskPlan::blank_result() const {
  Result result;
  result.family = workload->family.name;
  result.precision = workload->precision;
  result.kernel_set = provider.set();
  result.device = device.identity;
  result.details = device.details;
  if (workload->family.device_facts.empty()) result.details.extensions.clear();
  if (!workload->family.file.empty())
    result.requirements = requirements_of(workload->family, provider.set(), workload->precision);
  result.source_hash = workload->source_hash;
  result.build_options = workload->build_options;
  result.sizes = sizes;
  for (const PlannedProblem& problem : problems) {
    if (is_list) result.problems.push_back({problem.sizes, problem.calls, {}});
  }
  result.notes = notes;
  result.borrowed = workload->borrowed;
  result.seed = options.seed;
  result.search = options.search_name;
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
          {"sizes", is_list ? fmt::format("{} problems, {}", problems.size(), fingerprint(listed))
                            : to_text(sizes)},
          {"borrowed parameters", to_text(workload->borrowed)},
          {"library", workload->set().calls_library ? provider.library() : ""}};
}

const Hazard* TaskPlan::hazard_of(const Configuration& values) const {
  return workload->family.find_hazard(provider.set(), values, workload->precision,
                                      options.waives_hazards);
}

}  // namespace hone
