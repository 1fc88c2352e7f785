#include "tuner/measure/device_rules.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "family/run_plan.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

using Bound = std::span<const std::int64_t>;

// A candidate whose launch cannot be worked out is let through, to fail alone and with the cause.
Rule launch_rule(const Family& family, const Problem& problem, std::string description,
                 const std::vector<const Expression*>& reads, std::function<bool(Bound)> holds) {
  return make_rule(family, problem, std::move(description), reads,
                   [holds = std::move(holds)](Bound variables) {
                     try {
                       return holds(variables);
                     } catch (const Error&) {
                       return true;
                     }
                   });
}

// The sizes of the buffers that are the same for all candidates, and the default's for the others.
std::vector<std::size_t> usual_buffer_bytes(const Workload& workload, const NamedValues& sizes) {
  const Family& family = workload.family;
  const std::vector<std::int64_t> variables =
      family.bind(family.fallback(), workload.problem(sizes));
  std::vector<std::size_t> bytes;
  for (const BufferSpec& buffer : family.buffers) {
    try {
      bytes.push_back(bytes_of(buffer, workload.precision, variables));
    } catch (const Error&) {
      if (!family.varies(buffer.elements)) throw;
      bytes.push_back(0);
    }
  }
  return bytes;
}

// Each buffer has a pristine copy to restore it from.
std::int64_t with_copies(const std::vector<std::size_t>& bytes) {
  return static_cast<std::int64_t>(2 * std::accumulate(bytes.begin(), bytes.end(), std::size_t{0}));
}

std::optional<std::string> why_not_held(const std::vector<std::size_t>& bytes,
                                        const NamedValues& sizes, const DeviceInfo& device) {
  constexpr auto kUnit = static_cast<std::int64_t>(kMebibyte);
  const auto largest = static_cast<std::int64_t>(*std::max_element(bytes.begin(), bytes.end()));
  if (largest >= device.max_buffer_bytes) {
    return fmt::format("{} needs a buffer of {} MiB, and the device's limit is {} MiB",
                       to_text(sizes), largest / kUnit, device.max_buffer_bytes / kUnit);
  }
  if (const std::int64_t total = with_copies(bytes); total > device.global_bytes) {
    return fmt::format("{} needs {} MiB, and the device has {} MiB", to_text(sizes), total / kUnit,
                       device.global_bytes / kUnit);
  }
  return std::nullopt;
}

// The rule that a launch's work-group sizes satisfy `fit`, unless the launch is left out.
Rule group_rule(const Family& family, const Problem& problem, const Launch& launch,
                std::string description, std::function<bool(const Configuration&)> fit) {
  std::vector<const Expression*> reads;
  reads.reserve(launch.local.size() + 1);
  for (const Expression& size : launch.local) reads.push_back(&size);
  if (launch.when) reads.push_back(&*launch.when);
  return launch_rule(
      family, problem, std::move(description), reads,
      [&launch, fit = std::move(fit), sizes = Configuration()](Bound variables) mutable {
        if (launch.when && launch.when->evaluate(variables) == 0) return true;
        sizes.clear();
        for (const Expression& size : launch.local) sizes.push_back(size.evaluate(variables));
        return fit(sizes);
      });
}

}  // namespace

std::vector<Rule> device_rules(const Workload& workload, const NamedValues& sizes,
                               const DeviceInfo& device) {
  const Family& family = workload.family;
  const Problem problem = workload.problem(sizes);
  std::vector<Rule> rules = constraint_rules(family, workload.kernel_set, problem);
  for (const Launch& launch : workload.set().procedure.launches) {
    rules.push_back(group_rule(
        family, problem, launch,
        fmt::format("the device's work-item limits of {}", fmt::join(device.max_item_sizes, "x")),
        [limits = device.max_item_sizes](const Configuration& local) {
          return local.size() <= limits.size() &&
                 std::equal(local.begin(), local.end(), limits.begin(), std::less_equal());
        }));
    rules.push_back(group_rule(
        family, problem, launch,
        fmt::format("the device's work-group limit of {}", device.max_group_size),
        [limit = static_cast<double>(device.max_group_size)](const Configuration& local) {
          double items = 1;
          for (const std::int64_t size : local) items *= static_cast<double>(size);
          return items <= limit;
        }));
  }
  const Expression& local_memory = workload.set().local_memory;
  const Expression& stated = workload.set().procedure.local_memory_limit;
  // NVIDIA's compiler adds a few bytes, so a kernel that asks for all of it does not fit.
  const std::int64_t usable = device.local_bytes - (device.identity.vendor == "NVIDIA" ? 1 : 0);
  rules.push_back(launch_rule(
      family, problem, fmt::format("the device's {} bytes of local memory", device.local_bytes),
      {&local_memory, &stated}, [&local_memory, &stated, usable](Bound variables) {
        return local_memory.evaluate(variables) <= std::max(usable, stated.evaluate(variables));
      }));
  return rules;
}

bool all_meet(const std::vector<Configuration>& candidates, const std::vector<Rule>& rules) {
  return std::ranges::all_of(candidates, [&](const Configuration& values) {
    return std::ranges::all_of(rules, [&](const Rule& rule) { return rule.holds(values); });
  });
}

Rule hazard_rule(const Workload& workload, bool waives, bool hazardous) {
  std::vector<const Expression*> hazards;
  for (const Hazard& hazard : workload.set().hazards) {
    if (!(waives && hazard.is_waivable)) hazards.push_back(&hazard.when);
  }
  return make_rule(workload.family, workload.problem(workload.family.sizes),
                   "the safety of the routines that share the parameters", hazards,
                   [hazards, hazardous](Bound variables) {
                     return hazardous ==
                            std::any_of(hazards.begin(), hazards.end(),
                                        [&](auto* when) { return when->evaluate(variables) != 0; });
                   });
}

double likely_seconds(const Workload& workload, const NamedValues& sizes,
                      const DeviceInfo& device) {
  constexpr double kOperationsPerByte = 8;
  // Some phones report a clock of 1 MHz.
  const double cycles =
      1e6 * static_cast<double>(std::max<std::int64_t>(device.details.clock_mhz, 500) *
                                std::max<std::int64_t>(device.details.compute_units, 1));
  const Family& family = workload.family;
  const auto work =
      static_cast<double>(evaluate_constant(family, family.work, workload.problem(sizes)));
  const double operations = family.work_is_flops ? work / (is_complex(workload.precision) ? 4 : 1)
                                                 : work * kOperationsPerByte;
  return operations / (cycles * device.settings().operations_per_cycle);
}

std::int64_t worker_bytes(const Workload& workload, const NamedValues& sizes) {
  return with_copies(usual_buffer_bytes(workload, sizes));
}

std::optional<std::string> why_too_large(const Workload& workload, const NamedValues& sizes,
                                         const DeviceInfo& device) {
  return why_not_held(usual_buffer_bytes(workload, sizes), sizes, device);
}

std::optional<std::string> why_too_large(const Workload& workload, const Configuration& candidate,
                                         const NamedValues& sizes, const DeviceInfo& device) {
  return why_not_held(buffer_bytes(workload.family, candidate, workload.problem(sizes)), sizes,
                      device);
}

std::optional<Configuration> stand_in_for_reference(const Workload& workload,
                                                    const NamedValues& sizes,
                                                    const DeviceInfo& device) {
  const Family& family = workload.family;
  const auto lacks_answer = [](const BufferSpec& buffer) {
    return buffer.role == BufferSpec::Role::kOutput && !buffer.expected;
  };
  if (!family.reference.procedure.launches.empty() ||
      std::ranges::none_of(family.buffers, lacks_answer)) {
    return std::nullopt;
  }
  std::vector<Rule> rules = device_rules(workload, sizes, device);
  if (all_meet({family.fallback()}, rules)) return family.fallback();
  const Space space = family_space(family, std::move(rules));
  if (const auto why = space.why_empty()) throw Error("no configuration meets {}", *why);
  return space.next(std::nullopt);
}

std::vector<std::string> workload_notes(const Workload& workload, const NamedValues& sizes,
                                        const DeviceInfo& device) {
  const Family& family = workload.family;
  const auto shown = [&](const Configuration& values) {
    return to_text(name_values(family.parameter_names(), values));
  };
  std::vector<std::string> notes = family.notes;
  // The built-in defaults suit the usual sizes, and nobody can change them for others.
  if (!family.file.empty()) {
    for (const Rule& rule : device_rules(workload, sizes, device)) {
      if (rule.holds(family.fallback())) continue;
      notes.push_back(
          fmt::format("the defaults ({}) break {}", shown(family.fallback()), rule.description));
      break;
    }
  }
  for (const Parameter& parameter : family.parameters) {
    const std::string& name = parameter.name;
    if (family.file.empty() || parameter.values.size() < 2 ||
        family.text.find(name) != family.text.rfind(name) ||
        (workload.preamble + workload.body).find(name) != std::string::npos)
      continue;
    notes.push_back(
        fmt::format("{} changes neither the program nor a launch: nothing names it", name));
  }
  if (const auto stand_in = stand_in_for_reference(workload, sizes, device)) {
    notes.push_back(fmt::format(
        "there is no reference, so outputs were compared with those of the {} configuration ({}); "
        "a fault that it shares with the others goes unseen",
        *stand_in == family.fallback() ? "default" : "first allowed", shown(*stand_in)));
  }
  return notes;
}

}  // namespace hone
