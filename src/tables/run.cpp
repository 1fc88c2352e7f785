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

bool is_known_failure(Status status) {
  return status != Status::kOk && status != Status::kAbandoned && status != Status::kBadTimer;
}

// The failures that a program would not survive, or not notice.
bool is_wrong(Status status) {
  return status == Status::kWrongResult || status == Status::kOutOfBounds ||
         status == Status::kWrongInLibrary || status == Status::kCrash;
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

void add_samples(const Result& result, Run& run) {
  std::set<Configuration> failed;
  for (const Sample& sample : samples_of(result)) {
    if (is_known_failure(sample.status)) failed.insert(sample.values);
    if (sample.status == Status::kOk) run.passed[sample.sizes].insert(sample.values);
    if (!is_wrong(sample.status)) continue;
    run.wrong[sample.sizes.empty() ? result.sizes : sample.sizes].insert(sample.values);
    // It may have been at any problem of a list.
    for (const TunedProblem& problem : result.problems) {
      if (sample.sizes.empty()) run.wrong[problem.sizes].insert(sample.values);
    }
  }
  failed.erase(result.winner);
  run.failed.assign(failed.begin(), failed.end());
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
    if (is_known_failure(rival.status)) times.failed.push_back(rival.values);
  }
  return times;
}

}  // namespace

Configuration Run::configuration(std::size_t index) const {
  const std::int64_t* first = values.data() + index * parameter_names.size();
  return {first, first + parameter_names.size()};
}

NamedValues Run::winner() const {
  const auto best = std::ranges::min_element(times) - times.begin();
  return name_values(parameter_names, configuration(static_cast<std::size_t>(best)));
}

bool Run::has_usual_sizes() const {
  return description == nullptr || std::ranges::all_of(sizes, [&](const auto& size) {
           const auto usual = description->sizes.find(size.first);
           return usual == description->sizes.end() || usual->second == size.second;
         });
}

bool Run::is_stale(const SourcesAtHand& sources) const {
  return source == Source::kHone && description != nullptr && kernel_set == sources.kernel_set &&
         source_hash != read_kernel_source(*description, kernel_set, sources.read).hash;
}

std::string Run::file_name() const {
  std::string name = path.filename().string();
  name.resize(std::min(name.size(), lower_case(name).rfind(".json")));
  for (char& c : name) {
    if (c != '.' && c != '-' && !is_identifier(std::string{'_', c})) c = '_';
  }
  return name + ".json";
}

std::string Run::table_name() const {
  return fmt::format("{} {}", family, number_of(precision));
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
  run.source_hash = result.source_hash;
  run.driver = result.details.driver_version;
  run.sizes = result.sizes;
  run.requirements = result.requirements;
  for (const TunedProblem& problem : result.problems)
    run.problems.push_back(times_at(problem, result));
  run.parameter_names = result.parameter_names;

  add_samples(result, run);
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
    if (!measurement.ok() || values == result.winner ||
        std::ranges::binary_search(run.failed, values))
      continue;
    const auto finalist = raced.find(values);
    const double time = finalist == raced.end() ? std::max(measurement.time_ms, least_unraced_ms)
                                                : winner_ms * finalist->second;
    run.values.insert(run.values.end(), values.begin(), values.end());
    run.times.push_back(std::max(time, winner_ms));
  }
  return run;
}

}  // namespace hone
