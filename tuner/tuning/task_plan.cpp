#include "tuner/tuning/task_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"
#include "tuner/tuning/dispatcher.hpp"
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

}  // namespace

TaskPlan::TaskPlan(const TuneOptions& given, const KernelProvider& kernels, const Family& family,
                   Precision precision, const DeviceInfo& chosen)
    : options(given), provider(kernels), device(chosen), sizes(family.sizes) {
  require_support(provider, family, precision, device);
  for (const auto& [name, size] : options.sizes) {
    if (!sizes.contains(name)) continue;
    sizes[name] = size;
    sizes_given = true;
  }
  workload = std::make_shared<Workload>(provider.workload(family, precision, device));
  workload->seed = options.seed;
  workload->least_samples = options.least_samples;
  file = options.out / result_path(blank_result());
  workload->scratch = std::filesystem::path(file).replace_extension(".scratch").string();
  routines = provider.routines_to_verify(*workload);
  // Until the other families have winners, their present rows show whether the task is possible.
  borrow({});
  require_a_candidate();
}

void TaskPlan::require_a_candidate() const {
  const Family& family = workload->family;
  if (sizes_given && options.skips_unsuited_sizes) {
    const auto needs = constraint_rules(family, provider.set(), workload->problem(sizes));
    if (const auto why = family_space(family, needs).why_empty()) {
      throw Skipped{fmt::format("{} does not meet {}", to_text(sizes), *why)};
    }
  }
  std::vector<Rule> rules = device_rules(*workload, sizes, device);
  rules.push_back(hazard_rule(*workload, options.waives_hazards, false));
  if (const auto why = family_space(family, std::move(rules)).why_empty()) {
    throw Error("no configuration at {} meets {}", to_text(sizes), *why);
  }
  if (const auto why = why_too_large(*workload, sizes, device)) throw Error("{}", *why);
}

void TaskPlan::borrow(const std::vector<const Result*>& fresh) {
  workload->borrowed.clear();
  for (const auto& other : workload->family.borrows)
    workload->borrowed.merge(borrowed_row(other.first, fresh));
}

NamedValues TaskPlan::borrowed_row(const std::string& family,
                                   const std::vector<const Result*>& fresh) const {
  for (const Result* result : fresh) {
    if (result->family == family) return name_values(result->parameter_names, result->winner);
  }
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

void TaskPlan::settle(const std::vector<const Result*>& fresh) {
  borrow(fresh);
  const Family& family = workload->family;
  const std::vector<Rule> rules = device_rules(*workload, sizes, device);
  const auto can_run = [&](const Configuration& values) {
    try {
      return all_meet({values}, rules);
    } catch (const Error&) {
      return false;  // A row may hold values that the description never meant, such as 0.
    }
  };
  const auto current = provider.rows().find(family.name, workload->precision, device.identity);
  const Configuration values =
      family.configuration_from(current ? current->parameters : NamedValues());
  if (can_run(values)) baseline = {values, current ? current->level : "fallback", std::nullopt};
  for (const NamedValues& row :
       provider.rows().starting_points(family.name, workload->precision, device.identity)) {
    if (can_run(family.configuration_from(row)))
      starting_points.push_back(family.configuration_from(row));
  }
}

Result TaskPlan::blank_result() const {
  Result result;
  result.family = workload->family.name;
  result.precision = workload->precision;
  result.kernel_set = provider.set();
  result.device = device.identity;
  result.details = device.details;
  result.source_hash = workload->source_hash;
  result.build_options = workload->build_options;
  result.sizes = sizes;
  result.borrowed = workload->borrowed;
  result.seed = options.seed;
  result.search = name_of(options.search);
  if (device.timer == Timer::kHost) result.timer = "host";
  result.parameter_names = workload->family.parameter_names();
  return result;
}

Conditions TaskPlan::conditions() const {
  return {{"device", device.identity.name + " " + device.identity.architecture},
          {"driver", device.details.driver_version + ", " + device.details.platform_version +
                         (device.timer == Timer::kHost ? ", timed by the host" : "")},
          {"kernel source", workload->source_hash},
          {"description", fingerprint(workload->family.text + workload->reference_source)},
          {"parameters", join(workload->family.parameter_names(), " ")},
          {"build options", workload->build_options},
          {"sizes", to_text(sizes)},
          {"borrowed parameters", to_text(workload->borrowed)},
          {"library", workload->set().calls_library ? library_name(*workload) : ""}};
}

const Hazard* TaskPlan::hazard_of(const Configuration& values) const {
  return workload->family.find_hazard(provider.set(), values, workload->precision,
                                      options.waives_hazards);
}

std::optional<Configuration> TaskPlan::incumbent() const {
  if (!baseline || baseline->level == "fallback") return std::nullopt;
  return baseline->values;
}

}  // namespace hone
