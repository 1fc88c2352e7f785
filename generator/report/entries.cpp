#include "generator/report/entries.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.hpp"

namespace hone {
namespace {

Entry imported_entry(const RunGroup& group) {
  const Run& run = group.first();
  Entry entry{run.family, {}, run.has_scores, "", run.description};
  if (run.is_part) entry.label += fmt::format(" ({})", join(run.parameter_names, " "));
  Result& result = entry.result;
  result.family = run.family;
  result.precision = run.precision;
  result.kernel_set = run.kernel_set;
  result.complete = true;
  result.device = run.device;
  result.details.platform_version = run.driver;
  result.sizes = run.sizes;
  result.parameter_names = run.parameter_names;
  for (const auto& [values, time] : group.timings())
    result.measurements.push_back({values, Status::kOk, time, 0, 1, {}, "", 0, 0});
  result.winner = std::ranges::min(result.measurements, {}, &Measurement::time_ms).values;
  return entry;
}

}  // namespace

std::vector<Entry> entries_of(const std::vector<Run>& runs) {
  std::map<std::string, RunList> imported;
  std::vector<Entry> entries;
  for (const Run& run : runs) {
    if (run.result) {
      entries.push_back({run.family, *run.result, false, run.thoroughness.why, run.description});
    } else {
      imported[run.table_name()].push_back(&run);
    }
  }
  for (const auto& table : imported) {
    for (const RunGroup& group : group_runs(table.second)) entries.push_back(imported_entry(group));
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    return std::tie(entry.result.precision, entry.label);
  });
  return entries;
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
  const Family* family = entry.description;
  if (family == nullptr || family->is_threshold || entry.label != family->name ||
      !have_same_names(result.sizes, family->sizes)) {
    return "";
  }
  const std::int64_t work = family->work.evaluate(
      family->bind(family->fallback(), {result.precision,
                                        result.sizes,
                                        result.borrowed,
                                        {result.device, result.details.extensions}}));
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
