#include "tuner/tuning/finals/awkward_sizes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/measure/device_rules.hpp"

namespace hone {
namespace {

// The least factor of a number above 1.
std::int64_t least_factor(std::int64_t number) {
  for (std::int64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return factor;
  }
  return number;
}

// The sizes with one of them lowered to a prime times `multiple`.
struct Variation {
  std::int64_t multiple = 1;
  NamedValues sizes;
};

bool can_run_at(const TaskPlan& plan, const Configuration& values, const NamedValues& sizes) {
  try {
    return all_meet({values}, device_rules(*plan.workload, sizes, plan.device));
  } catch (const Error&) {
    return false;
  }
}

// Up to `most` at which the candidate may run. Each multiple divides the next, and the size.
std::vector<Variation> variations_of(const TaskPlan& plan, const Configuration& values,
                                     const NamedValues& sizes, const std::string& name,
                                     std::size_t most) {
  // A smaller size is a flag or the side of a filter, rather than something that tiles divide.
  constexpr std::int64_t kLeastVaried = 8;
  const std::int64_t size = sizes.at(name);
  std::vector<Variation> found;
  for (std::int64_t multiple = 1;
       size >= kLeastVaried && size / multiple > 3 && found.size() < most;
       multiple *= least_factor(size / multiple)) {
    // Sizes that differ also show a kernel that takes one for another.
    std::int64_t prime = size / multiple - 1;
    while (prime > 3 &&
           (least_factor(prime) != prime ||
            std::ranges::count(sizes, prime * multiple, &NamedValues::value_type::second) > 0))
      --prime;
    NamedValues alone = sizes;
    alone[name] = prime * multiple;
    // For a constraint such as m == n.
    const NamedValues together = with_replaced(sizes, size, alone[name]);
    if (can_run_at(plan, values, alone)) {
      found.push_back({multiple, alone});
    } else if (together != alone && can_run_at(plan, values, together)) {
      found.push_back({multiple, together});
    }
  }
  return found;
}

NamedValues awkward_sizes_near(const TaskPlan& plan, const Configuration& values,
                               NamedValues sizes) {
  for (const auto& [name, usual] : plan.workload->family.sizes) {
    const std::vector<Variation> first = variations_of(plan, values, sizes, name, 1);
    if (!first.empty()) sizes = first[0].sizes;
  }
  return sizes;
}

// A library that verifies the winner does so at awkward sizes, and data from files has one size.
bool needs_awkward_check(const TaskPlan& plan) {
  return plan.routines.empty() && !plan.workload->set().calls_library &&
         !has_data_files(plan.workload->family);
}

bool any_has(const std::vector<Configuration>& candidates, std::size_t parameter,
             std::int64_t value) {
  return std::ranges::any_of(candidates,
                             [&](const Configuration& one) { return one[parameter] == value; });
}

bool is_awkward(const TaskPlan& plan, const NamedValues& sizes) {
  return std::ranges::count(plan.problems, sizes, &PlannedProblem::sizes) == 0;
}

// Small values are the likeliest to leave no remainder. So for each value of each parameter, the
// smallest first, the fastest candidate that has it.
std::vector<Configuration> witnesses_at(const TaskContext& context, const Lineup& lineup,
                                        const NamedValues& sizes, std::size_t problem,
                                        double lag = 1e9) {
  constexpr std::size_t kMostWitnesses = 12;
  const TaskPlan& plan = context.plan;
  const PlannedProblem there{sizes, 1, 1, device_rules(context.workload, sizes, plan.device)};
  std::vector<const Measurement*> able;
  for (const Measurement& tried : context.journal.measurements()) {
    if (tried.ok() && plan.is_safe(tried.values) && there.allows(tried.values))
      able.push_back(&tried);
  }
  able = fastest_first(
      able, [&](const Measurement& one) { return lineup.estimates.time_ms(one, problem); }, lag);
  // By the value's place in its list, then by the parameter.
  std::map<std::pair<std::ptrdiff_t, std::size_t>, Configuration> leaders;
  for (const Measurement* tried : able) {
    for (std::size_t i = 0; i < tried->values.size(); ++i) {
      const std::vector<std::int64_t>& list = context.workload.family.parameters[i].values;
      leaders.try_emplace({std::ranges::lower_bound(list, tried->values[i]) - list.begin(), i},
                          tried->values);
    }
  }
  std::set<Configuration> witnesses;
  const Configuration fallback = context.workload.family.fallback();
  if (std::ranges::count(able, fallback, &Measurement::values) > 0) witnesses.insert(fallback);
  for (const auto& [place, values] : leaders) {
    if (witnesses.size() < kMostWitnesses) witnesses.insert(values);
  }
  return {witnesses.begin(), witnesses.end()};
}

// What must divide each size for the candidate to be right, by bisecting each size alone. While
// checks are pending it may be too much. Empty if no single size explains the fault.
NamedValues divisors_for(const TaskContext& context, const Configuration& values,
                         const NamedValues& sizes, PendingChecks& pending) {
  NamedValues divisors;
  for (const auto& size : context.workload.family.sizes) {
    const std::string& name = size.first;
    const std::vector<Variation> chain = variations_of(context.plan, values, sizes, name, SIZE_MAX);
    std::size_t wrong_below = 0;
    std::size_t right_from = chain.size();
    while (wrong_below < right_from) {
      const std::size_t middle = (wrong_below + right_from) / 2;
      const RaceRecord* record = pending.require(context.journal, chain[middle].sizes, {values});
      if (record == nullptr) break;
      if (find_ok(record->race.measurements, values) == nullptr) {
        wrong_below = middle + 1;
      } else {
        right_from = middle;
      }
    }
    if (right_from > 0)
      divisors[name] = right_from < chain.size() ? chain[right_from].multiple : sizes.at(name);
  }
  return divisors;
}

// Such as "m % 8 == 0 && n % 4 == 0".
std::string constraint_text(const NamedValues& divisors) {
  std::vector<std::string> terms;
  for (const auto& [name, divisor] : divisors)
    terms.push_back(fmt::format("{} % {} == 0", name, divisor));
  return join(terms, " && ");
}

}  // namespace

const RaceRecord* PendingChecks::require(const Journal& journal, const NamedValues& sizes,
                                         const std::vector<Configuration>& candidates) {
  const RaceRecord* record = journal.find_race(sizes, candidates, true);
  for (const Configuration& values : candidates) {
    if (record == nullptr && std::ranges::count(checks[sizes], values) == 0)
      checks[sizes].push_back(values);
  }
  return record;
}

void PendingChecks::note(const std::string& text) {
  if (!text.empty() && std::ranges::count(notes, text) == 0) notes.push_back(text);
}

std::vector<Race> checks_that_count(const TaskContext& context) {
  std::map<NamedValues, std::map<Configuration, Measurement>> latest;
  for (const RaceRecord& record : context.journal.races()) {
    for (const Measurement& checked : record.race.measurements) {
      if (record.confirms) latest[record.race.sizes].insert_or_assign(checked.values, checked);
    }
  }
  std::vector<Race> checks;
  for (const auto& [sizes, outcomes] : latest) {
    Race race{sizes, {}};
    for (const auto& outcome : outcomes) race.measurements.push_back(outcome.second);
    if (!is_awkward(context.plan, sizes) ||
        std::ranges::any_of(race.measurements, &Measurement::ok))
      checks.push_back(std::move(race));
  }
  return checks;
}

AwkwardFindings::AwkwardFindings(const TaskContext& context) {
  for (const Race& race : checks_that_count(context)) {
    if (!is_awkward(context.plan, race.sizes) ||
        std::ranges::all_of(race.measurements, &Measurement::ok))
      continue;
    for (const Measurement& checked : race.measurements)
      (checked.ok() ? right : wrong).push_back(checked.values);
  }
  // Each round blames the values that most of the unexplained ones have.
  for (int most = 1; most > 0;) {
    std::map<std::pair<std::size_t, std::int64_t>, int> counts;
    most = 0;
    for (const Configuration& values : wrong) {
      if (!is_likely_right(values)) continue;
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!any_has(right, i, values[i])) most = std::max(most, ++counts[{i, values[i]}]);
      }
    }
    for (const auto& [value, count] : counts) {
      if (count == most) blamed.insert(value);
    }
  }
}

bool AwkwardFindings::is_likely_right(const Configuration& values) const {
  return std::ranges::none_of(blamed,
                              [&](const auto& one) { return values[one.first] == one.second; });
}

void check_at_awkward_sizes(const TaskContext& context, const Lineup& lineup,
                            const Configuration& winner, std::size_t problem,
                            PendingChecks& pending) {
  if (!needs_awkward_check(context.plan)) return;
  const NamedValues& own = context.plan.problems[problem].sizes;
  const NamedValues sizes = awkward_sizes_near(context.plan, winner, own);
  if (sizes == own) return;
  const RaceRecord* record = pending.require(context.journal, sizes, {winner});
  if (record == nullptr || find_ok(record->race.measurements, winner) != nullptr) return;
  // Without measurements it was the reference that failed, and it would for the others too.
  const bool was_checked = !record->race.measurements.empty();
  std::vector<Configuration> others = witnesses_at(context, lineup, sizes, problem);
  std::erase(others, winner);
  if (was_checked && !others.empty() && pending.require(context.journal, sizes, others) == nullptr)
    return pending.all_wrong.push_back(record->race);
  // It is still a winner, so none of them was right.
  NamedValues divisors = divisors_for(context, winner, own, pending);
  if (divisors.empty()) {
    divisors = own;
    std::erase_if(divisors, [&](const auto& size) { return sizes.at(size.first) == size.second; });
  }
  if (was_checked) pending.divisors.insert(divisors);
  if (!pending.checks.empty()) return;
  pending.note(
      fmt::format("{}, so add the constraint \"{}\"{}",
                  was_checked ? "no candidate was right at " + to_text(sizes) : record->warning,
                  constraint_text(divisors), was_checked ? "; other sizes get no row" : ""));
}

void check_losers(const TaskContext& context, const Lineup& lineup, PendingChecks& pending) {
  const TaskPlan& plan = context.plan;
  const Family& family = context.workload.family;
  // Hone's own kernels have tests for this, and inside an application a crash is not isolated.
  if (!needs_awkward_check(plan) || family.file.empty() || !plan.options.can_kill_workers) return;
  const NamedValues sizes = awkward_sizes_near(plan, family.fallback(), plan.problems[0].sizes);
  // One that is slower still is hardly ever served, and may run for long.
  constexpr double kMostLag = 4;
  const std::vector<Configuration> losers = witnesses_at(context, lineup, sizes, 0, kMostLag);
  if (!is_awkward(plan, sizes) || losers.empty()) return;
  const RaceRecord* record = pending.require(context.journal, sizes, losers);
  if (record != nullptr && pending.divisors.empty() && !record->race.measurements.empty() &&
      std::ranges::none_of(record->race.measurements, &Measurement::ok))
    pending.all_wrong.push_back(record->race);
}

void advise_on_constraint(const TaskContext& context, const Lineup& lineup,
                          const Configuration& winner, PendingChecks& pending) {
  const TaskPlan& plan = context.plan;
  const AwkwardFindings findings(context);
  std::vector<const Measurement*> wrong;
  for (const Configuration& values : findings.wrong) {
    const Measurement* tried = context.journal.find(values);
    if (tried != nullptr && tried->ok()) wrong.push_back(tried);
  }
  if (wrong.empty()) return;
  const auto overall_ms = [&](const Measurement& one) { return lineup.estimates.overall_ms(one); };
  const Configuration& fastest = fastest_first(wrong, overall_ms)[0]->values;
  const auto home = std::ranges::find_if(
      plan.problems, [&](const PlannedProblem& problem) { return problem.allows(fastest); });
  const NamedValues divisors = divisors_for(context, fastest, home->sizes, pending);
  if (divisors.empty() || !pending.checks.empty()) return;
  // The constraint names the values that are blamed, else those that the winner lacks.
  std::vector<std::string> suspects;
  std::vector<std::string> differences;
  const std::vector<std::string> names = context.workload.family.parameter_names();
  for (std::size_t i = 0; i < fastest.size(); ++i) {
    if (fastest[i] == winner[i]) continue;
    const char* quote = kind_of(fastest[i]) == ValueKind::kText ? "'" : "";
    differences.push_back(fmt::format("{0} != {1}{2}{1}", names[i], quote, value_text(fastest[i])));
    if (findings.blamed.contains({i, fastest[i]})) suspects.push_back(differences.back());
  }
  const bool is_faster =
      overall_ms(*context.journal.find(fastest)) < overall_ms(*context.journal.find(winner));
  pending.note(fmt::format("{} is wrong at some sizes; the constraint \"{} || {}\" would {}",
                           to_text(name_values(names, fastest)),
                           join(suspects.empty() ? differences : suspects, " || "),
                           constraint_text(divisors), is_faster ? "let it win" : "say so"));
}

}  // namespace hone
