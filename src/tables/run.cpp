#include "tables/run.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/check.hpp"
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
  std::map<Configuration, double> slowdowns;
  for (const Race& race : result.races) {
    if (find_ok(race.measurements, result.winner) == nullptr) continue;
    for (const Measurement& finalist : race.measurements) {
      if (finalist.ok())
        slowdowns[finalist.values] = time_ratio(finalist.values, result.winner, result).value();
    }
  }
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

// Only a few candidates are checked at sizes that had no race. If one was wrong there, the others
// may share its fault, unless each of their values is one that a right candidate has.
void add_suspects(const Result& result, std::set<Configuration>& failed) {
  const auto shows_fault = [&](const Race& check) {
    return std::ranges::count(result.races, check.sizes, &Race::sizes) == 0 &&
           std::ranges::any_of(check.measurements, is_wrong, &Measurement::status);
  };
  if (std::ranges::none_of(result.checks, shows_fault)) return;
  std::set<std::pair<std::size_t, std::int64_t>> sound;
  for (const Race& check : result.checks) {
    for (const Measurement& one : check.measurements) {
      if (!one.ok() || failed.contains(one.values)) continue;
      for (std::size_t i = 0; i < one.values.size(); ++i) sound.emplace(i, one.values[i]);
    }
  }
  for (const Measurement& one : result.measurements) {
    for (std::size_t i = 0; i < one.values.size(); ++i) {
      if (!sound.contains({i, one.values[i]})) failed.insert(one.values);
    }
  }
}

void add_samples(Run& run) {
  std::set<Configuration> failed;
  for (const Sample& sample : samples_of(run)) {
    if (is_known_failure(sample.status)) failed.insert(sample.values);
    if (sample.status == Status::kOk) run.passed[sample.sizes].insert(sample.values);
    if (!is_wrong(sample.status)) continue;
    run.wrong[sample.sizes.empty() ? run.sizes : sample.sizes].insert(sample.values);
    // It may have been at any problem of a list.
    for (const TunedProblem& problem : run.problems) {
      if (sample.sizes.empty()) run.wrong[problem.sizes].insert(sample.values);
    }
  }
  add_suspects(run, failed);
  failed.erase(run.winner);
  run.failed.assign(failed.begin(), failed.end());
}

}  // namespace

Configuration Run::configuration(std::size_t index) const {
  const std::int64_t* first = values.data() + index * parameter_names.size();
  return {first, first + parameter_names.size()};
}

bool Run::has_usual_sizes() const {
  return description == nullptr || std::ranges::all_of(sizes, [&](const auto& size) {
           const auto usual = description->sizes.find(size.first);
           return usual == description->sizes.end() || usual->second == size.second;
         });
}

bool Run::is_stale(const SourcesAtHand& sources) const {
  return is_ours() && description != nullptr && kernel_set == sources.kernel_set &&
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

Run run_from(Result result, std::string origin) {
  const auto type = find_device_type(result.device.type);
  if (!type) throw Error("{}: device.type: expected CPU, GPU, accelerator or default", origin);
  if (result.parameter_names.size() > kMaxTableParameters) {
    throw Error("{}: more than the limit of {} parameters", origin, kMaxTableParameters);
  }
  Run run;
  static_cast<Result&>(run) = std::move(result);
  run.origin = std::move(origin);
  run.device.type = *type;
  add_samples(run);
  // In a list a finalist races only where it is good, while its search time stands for all
  // problems.
  const Measurement* searched = find_ok(run.measurements, run.winner);
  const bool ignores_races = run.problems.size() > 1 && searched != nullptr;
  const auto raced = ignores_races ? std::map<Configuration, double>() : raced_slowdowns(run);
  const double winner_ms = (ignores_races ? *searched : run.winner_measurement()).time_ms;
  const double least_unraced_ms = winner_ms * least_unraced_slowdown(raced, run);
  run.values = run.winner;
  run.times = {winner_ms};
  for (const Measurement& measurement : run.measurements) {
    const Configuration& values = measurement.values;
    if (!measurement.ok() || values == run.winner || std::ranges::binary_search(run.failed, values))
      continue;
    const auto finalist = raced.find(values);
    const double time = finalist == raced.end() ? std::max(measurement.time_ms, least_unraced_ms)
                                                : winner_ms * finalist->second;
    run.values.insert(run.values.end(), values.begin(), values.end());
    run.times.push_back(std::max(time, winner_ms));
  }
  return run;
}

Timings timings_at(const TunedProblem& problem, const Result& result) {
  constexpr double kShortestMs = 1e-9;
  Timings timings = {{problem.winner, std::max(problem.time_ms, kShortestMs)}};
  const auto race = std::ranges::find(result.races, problem.sizes, &Race::sizes);
  if (race == result.races.end()) return timings;
  for (const Measurement& rival : race->measurements) {
    if (rival.ok() && rival.values != problem.winner)
      timings.emplace_back(rival.values, std::max(rival.time_ms, timings[0].second));
  }
  return timings;
}

}  // namespace hone
