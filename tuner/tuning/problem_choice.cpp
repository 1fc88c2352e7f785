#include "tuner/tuning/problem_choice.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "family/run_plan.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"

namespace hone {
namespace {

bool is_slow(const Workload& workload, const NamedValues& sizes, const DeviceInfo& device) {
  constexpr double kLongestSeconds = 0.02;
  constexpr double kOperationsPerByte = 8;
  // Some phones report a clock of 1 MHz.
  const double cycles =
      1e6 * static_cast<double>(std::max<std::int64_t>(device.details.clock_mhz, 500) *
                                std::max<std::int64_t>(device.details.compute_units, 1));
  const double operations =
      workload.family.work_is_flops
          ? work_at(workload, sizes) / (is_complex(workload.precision) ? 4 : 1)
          : work_at(workload, sizes) * kOperationsPerByte;
  return operations > kLongestSeconds * cycles * device.settings().operations_per_cycle;
}

std::optional<std::string> why_impossible(const Workload& workload, const NamedValues& sizes,
                                          const DeviceInfo& device) {
  try {
    if (const auto why =
            family_space(workload.family, device_rules(workload, sizes, device)).why_empty()) {
      return fmt::format("no configuration at {} meets {}", to_text(sizes), *why);
    }
    return why_too_large(workload, sizes, device);
  } catch (const Error& error) {
    return fmt::format("at {}, {}", to_text(sizes), error.what());
  }
}

}  // namespace

double work_at(const Workload& workload, const NamedValues& sizes) {
  const auto work =
      evaluate_constant(workload.family, workload.family.work, workload.problem(sizes));
  return std::max(static_cast<double>(work), 1.0);
}

ProblemChoice choose_problems(std::vector<WeightedProblem> wanted, bool skips_slow,
                              const Workload& workload, const DeviceInfo& device) {
  std::map<NamedValues, double> work;
  for (const WeightedProblem& problem : wanted)
    work[problem.sizes] = work_at(workload, problem.sizes);
  const auto load_of = [&](const WeightedProblem& problem) {
    return problem.calls * work.at(problem.sizes);
  };
  std::ranges::sort(wanted, {}, [&](const WeightedProblem& problem) {
    return std::pair(-load_of(problem), problem.sizes);
  });

  ProblemChoice choice;
  double whole = 0;
  double taken = 0;
  std::vector<std::string> refusals;
  for (const WeightedProblem& problem : wanted) {
    whole += load_of(problem);
    const bool is_last_chance = choice.problems.empty() && &problem == &wanted.back();
    if (choice.problems.size() == kMostTunedProblems ||
        (skips_slow && !is_last_chance && is_slow(workload, problem.sizes, device)))
      continue;
    if (const auto why = why_impossible(workload, problem.sizes, device)) {
      refusals.push_back(*why);
      continue;
    }
    taken += load_of(problem);
    choice.problems.push_back(problem);
  }
  if (choice.problems.empty()) throw Error("{}", refusals.at(0));

  refusals.resize(std::min<std::size_t>(refusals.size(), 5));
  for (const std::string& why : refusals) choice.notes.push_back("a problem was left out: " + why);
  if (choice.problems.size() < wanted.size()) {
    choice.notes.push_back(
        fmt::format("{} of the {} problems were tuned; {}", choice.problems.size(), wanted.size(),
                    skips_slow ? "the others are too large for this device"
                               : fmt::format("they are {:.1f}% of the work", 100 * taken / whole)));
  }
  // In an order that neither the file's nor the weights change, so that a journal stays valid.
  std::ranges::sort(choice.problems, {}, [&](const WeightedProblem& problem) {
    return std::pair(work.at(problem.sizes), problem.sizes);
  });
  return choice;
}

}  // namespace hone
