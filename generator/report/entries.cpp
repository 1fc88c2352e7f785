#include "generator/report/entries.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "family/family_reader.hpp"

namespace hone {
namespace {

void add_imported_run(const Run& run, Entry& entry) {
  Result& result = entry.result;
  entry.label =
      run.is_part ? fmt::format("{} ({})", run.family, join(run.parameter_names, " ")) : run.family;
  entry.has_scores = run.has_scores;
  result.family = run.family;
  result.precision = run.precision;
  result.kernel_set = run.kernel_set;
  result.complete = true;
  result.device = run.device;
  result.details.platform_version = run.driver;
  result.sizes = run.sizes;
  result.parameter_names = run.parameter_names;
  for (std::size_t i = 0; i < run.times.size(); ++i) {
    result.measurements.push_back(
        {run.configuration(i), Status::kOk, run.times[i], 0, 1, {}, "", 0, 0});
  }
  result.winner = std::ranges::min(result.measurements, {}, &Measurement::time_ms).values;
  // A configuration in two stages counts with its better time.
  const double best = std::ranges::min(working_times(result));
  result.races = {{run.sizes, {{result.winner, Status::kOk, best, 0, 1, {}, "", 0, 0}}}};
}

}  // namespace

std::vector<Entry> entries_of(const std::vector<ResultFile>& files) {
  using Tuner =
      std::tuple<DeviceIdentity, std::string, Precision, std::vector<std::string>, NamedValues>;
  std::map<Tuner, Entry> merged;
  std::vector<Entry> entries;
  for (const ResultFile& file : files) {
    const Run& run = file.run;
    if (file.result) {
      entries.push_back({run.family, *file.result, false, run.thoroughness.why});
    } else {
      add_imported_run(
          run, merged[{run.device, run.family, run.precision, run.parameter_names, run.sizes}]);
    }
  }
  for (auto& tuner : merged) entries.push_back(std::move(tuner.second));
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::tie(entry.result.precision, entry.label);
  });
  return entries;
}

bool is_threshold(const Entry& entry) {
  const Family* family = find_builtin_family(entry.result.family);
  return family != nullptr && family->is_threshold;
}

std::vector<double> working_times(const Result& result) {
  std::vector<double> times;
  for (const Measurement& measurement : result.measurements) {
    if (measurement.ok()) times.push_back(measurement.time_ms);
  }
  return times;
}

std::string rate_text(const Entry& entry) {
  const Result& result = entry.result;
  const Family* family = find_builtin_family(entry.label);
  if (family == nullptr || family->is_threshold ||
      !family->kernel_sets.contains(result.kernel_set) ||
      !have_same_names(result.sizes, family->sizes)) {
    return "";
  }
  const std::int64_t work = family->work.evaluate(
      family->bind(family->fallback(), {result.precision, result.sizes, result.borrowed}));
  const double giga = static_cast<double>(work) / result.winner_measurement().time_ms / 1e6;
  return fmt::format("{:.{}f} {}", giga, giga < 10 ? 2 : 0,
                     family->work_is_flops ? "GFLOPS" : "GB/s");
}

std::vector<std::pair<std::string, double>> parameter_effects(const Result& result) {
  const std::vector<double> times = working_times(result);
  const auto count = static_cast<double>(times.size());
  double mean = 0;
  for (const double time : times) mean += std::log(time) / count;
  double total = 0;
  for (const double time : times) total += std::pow(std::log(time) - mean, 2);

  std::vector<std::pair<std::string, double>> effects;
  for (std::size_t i = 0; i < result.parameter_names.size() && total > 1e-12; ++i) {
    std::map<std::int64_t, std::pair<double, double>> groups;  // sum of deviations, and count
    for (const Measurement& measurement : result.measurements) {
      if (!measurement.ok()) continue;
      groups[measurement.values[i]].first += std::log(measurement.time_ms) - mean;
      ++groups[measurement.values[i]].second;
    }
    const auto levels = static_cast<double>(groups.size());
    if (levels < 2 || count < levels + 2) continue;
    double between = 0;
    for (const auto& group : groups)
      between += group.second.first * group.second.first / group.second.second;
    const double noise = (total - between) / (count - levels);
    effects.emplace_back(result.parameter_names[i],
                         std::max(0.0, (between - (levels - 1) * noise) / (total + noise)));
  }
  std::ranges::stable_sort(effects, std::greater(),
                           [](const auto& effect) { return effect.second; });
  return effects;
}

}  // namespace hone
