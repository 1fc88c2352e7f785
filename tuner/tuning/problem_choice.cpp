#include "tuner/tuning/problem_choice.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "family/run_plan.hpp"
#include "space/family_space.hpp"
#include "tuner/measure/device_rules.hpp"

namespace hone {

std::optional<std::string> why_impossible(const Workload& workload, const NamedValues& sizes,
                                          const DeviceInfo& device) {
  try {
    const std::vector<Rule> rules = device_rules(workload, sizes, device);
    // The quick tests come first, as surveying a space takes a hundredth of a second.
    const auto broken = std::ranges::find_if(rules, [&](const Rule& rule) {
      return rule.dimensions.empty() && !rule.holds(workload.family.fallback());
    });
    if (broken != rules.end())
      return fmt::format("no configuration at {} meets {}", to_text(sizes), broken->description);
    if (auto why = why_too_large(workload, sizes, device)) return why;
    if (all_meet({workload.family.fallback()}, rules)) return std::nullopt;
    const auto why = family_space(workload.family, rules).why_empty();
    if (!why) return std::nullopt;
    return fmt::format("no configuration at {} meets {}", to_text(sizes), *why);
  } catch (const Error& error) {
    return fmt::format("at {}, {}", to_text(sizes), error.what());
  }
}

double work_at(const Workload& workload, const NamedValues& sizes) {
  const auto work =
      evaluate_constant(workload.family, workload.family.work, workload.problem(sizes));
  return std::max(static_cast<double>(work), 1.0);
}

std::vector<WeightedProblem> tunable_problems(std::vector<WeightedProblem> wanted, bool skips_slow,
                                              const Workload& workload, const DeviceInfo& device,
                                              std::vector<std::string>& notes) {
  std::map<NamedValues, double> work;
  for (const WeightedProblem& problem : wanted)
    work[problem.sizes] = work_at(workload, problem.sizes);
  const auto load_of = [&](const WeightedProblem& problem) {
    return problem.calls * work.at(problem.sizes);
  };
  std::ranges::sort(wanted, {}, [&](const WeightedProblem& problem) {
    return std::pair(-load_of(problem), problem.sizes);
  });

  std::vector<WeightedProblem> chosen;
  double whole = 0;
  double taken = 0;
  std::vector<std::string> refusals;
  for (const WeightedProblem& problem : wanted) {
    if (os::stop_signal() != 0) throw Error("the run was stopped");
    whole += load_of(problem);
    const bool is_last_chance = chosen.empty() && &problem == &wanted.back();
    if (chosen.size() == kMostTunedProblems ||
        (skips_slow && !is_last_chance &&
         likely_seconds(workload, problem.sizes, device) > kLongestUsualSeconds))
      continue;
    if (const auto why = why_impossible(workload, problem.sizes, device)) {
      refusals.push_back(*why);
      continue;
    }
    taken += load_of(problem);
    chosen.push_back(problem);
  }
  if (chosen.empty()) throw Error("{}", refusals.at(0));

  refusals.resize(std::min<std::size_t>(refusals.size(), 5));
  for (const std::string& why : refusals) notes.push_back("a problem was left out: " + why);
  if (chosen.size() < wanted.size()) {
    notes.push_back(
        fmt::format("{} of the {} problems were tuned; {}", chosen.size(), wanted.size(),
                    skips_slow ? "the others are too large for this device"
                               : fmt::format("they are {:.1f}% of the work", 100 * taken / whole)));
  }
  // In an order that neither the file's nor the weights change, so that a journal stays valid.
  std::ranges::sort(chosen, {}, [&](const WeightedProblem& problem) {
    return std::pair(work.at(problem.sizes), problem.sizes);
  });
  return chosen;
}

}  // namespace hone
