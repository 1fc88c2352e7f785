#include "tables/run.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tables/table.hpp"

namespace hone {
namespace {

bool is_known_failure(const Measurement& measurement) {
  return !measurement.ok() && measurement.status != Status::kAbandoned &&
         measurement.status != Status::kBadTimer;
}

// Each finalist's time over the winner's, as a geometric mean over the raced sizes.
std::map<Configuration, double> raced_slowdowns(const Result& result) {
  std::map<Configuration, std::pair<double, int>> sums;
  for (const Race& race : result.races) {
    const auto winner = std::ranges::find(race.measurements, result.winner, &Measurement::values);
    if (winner == race.measurements.end() || !winner->ok()) continue;
    for (const Measurement& finalist : race.measurements) {
      if (!finalist.ok()) continue;
      auto& [sum, count] = sums[finalist.values];
      sum += std::log(finalist.time_ms / winner->time_ms);
      ++count;
    }
  }
  std::map<Configuration, double> slowdowns;
  for (const auto& [values, sum] : sums) slowdowns[values] = std::exp(sum.first / sum.second);
  return slowdowns;
}

// The search's one size flatters what was not raced at the others, so that counts as no better than
// the middle finalist.
double least_unraced_slowdown(const std::map<Configuration, double>& raced, const Result& result) {
  if (raced.empty() || result.races.size() < 2) return 1;
  std::vector<double> slowdowns;
  slowdowns.reserve(raced.size());
  for (const auto& finalist : raced) slowdowns.push_back(finalist.second);
  std::ranges::sort(slowdowns);
  return slowdowns[(slowdowns.size() - 1) / 2];
}

std::set<Configuration> known_failures(const Result& result) {
  std::set<Configuration> failed;
  const auto collect = [&](const std::vector<Measurement>& measurements) {
    for (const Measurement& measurement : measurements) {
      if (is_known_failure(measurement)) failed.insert(measurement.values);
    }
  };
  collect(result.measurements);
  for (const Race& race : result.races) collect(race.measurements);
  failed.erase(result.winner);
  return failed;
}

ProblemTimes times_at(const TunedProblem& problem, const Result& result) {
  constexpr double kShortestMs = 1e-9;
  const double best_ms = std::max(problem.time_ms, kShortestMs);
  ProblemTimes times{problem.sizes, {{problem.winner, best_ms}}, {}};
  const auto race = std::ranges::find(result.races, problem.sizes, &Race::sizes);
  if (race == result.races.end()) return times;
  for (const Measurement& rival : race->measurements) {
    if (rival.values == problem.winner) continue;
    if (rival.ok()) times.timings.emplace_back(rival.values, std::max(rival.time_ms, best_ms));
    if (is_known_failure(rival)) times.failed.push_back(rival.values);
  }
  return times;
}

}  // namespace

Configuration Run::configuration(std::size_t index) const {
  const std::int64_t* first = values.data() + index * parameter_names.size();
  return {first, first + parameter_names.size()};
}

Run run_from(const Result& result, std::string origin) {
  const auto type = find_device_type(result.device.type);
  if (!type) throw Error("{}: device.type: expected CPU, GPU, accelerator or default", origin);
  if (result.parameter_names.size() > kMaxTableParameters) {
    throw Error("{}: more than the limit of {} parameters", origin, kMaxTableParameters);
  }
  Run run;
  run.origin = std::move(origin);
  run.family = result.family;
  run.precision = result.precision;
  run.kernel_set = result.kernel_set;
  run.device = result.device;
  run.device.type = *type;
  run.complete = result.complete;
  run.finished = result.finished;
  run.driver = result.details.driver_version;
  run.sizes = result.sizes;
  run.requirements = result.requirements;
  for (const TunedProblem& problem : result.problems)
    run.problems.push_back(times_at(problem, result));
  run.parameter_names = result.parameter_names;

  const std::set<Configuration> failed = known_failures(result);
  run.failed.assign(failed.begin(), failed.end());
  // In a list a finalist races only where it is good, while its search time stands for all
  // problems.
  const Measurement* searched = find_ok(result.measurements, result.winner);
  const bool ignores_races = result.problems.size() > 1 && searched != nullptr;
  const auto raced = ignores_races ? std::map<Configuration, double>() : raced_slowdowns(result);
  const double winner_ms = (ignores_races ? *searched : result.winner_measurement()).time_ms;
  const double least_unraced_ms = winner_ms * least_unraced_slowdown(raced, result);
  run.values = result.winner;
  run.times = {winner_ms};
  for (const Measurement& measurement : result.measurements) {
    const Configuration& values = measurement.values;
    if (!measurement.ok() || values == result.winner || failed.contains(values)) continue;
    const auto finalist = raced.find(values);
    const double time = finalist == raced.end() ? std::max(measurement.time_ms, least_unraced_ms)
                                                : winner_ms * finalist->second;
    run.values.insert(run.values.end(), values.begin(), values.end());
    run.times.push_back(std::max(time, winner_ms));
  }
  return run;
}

}  // namespace hone
