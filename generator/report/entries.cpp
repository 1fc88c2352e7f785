#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "generator/report/report.hpp"

namespace hone {

std::vector<Run> entries_of(const std::vector<Run>& runs) {
  std::map<std::string, RunList> tables;
  for (const Run& run : runs) tables[run.table_name()].push_back(&run);
  std::vector<Run> entries;
  for (const auto& table : tables) {
    for (const RunGroup& group : group_runs(table.second)) {
      Run& entry = entries.emplace_back(group.first());
      if (entry.is_ours()) continue;
      const Timings timings = group.timings();
      entry.winner = fastest(timings).first;
      for (const auto& [values, time] : timings)
        entry.measurements.push_back({values, Status::kOk, time, 0, 1, {}, "", 0, 0});
    }
  }
  std::ranges::stable_sort(
      entries, {}, [](const Run& entry) { return std::pair(entry.precision, label_of(entry)); });
  return entries;
}

std::string label_of(const Run& entry) {
  return entry.family +
         (entry.is_part ? fmt::format(" ({})", join(entry.parameter_names, " ")) : "");
}

std::vector<double> working_times(const Result& result) {
  std::vector<double> times;
  for (const Measurement& measurement : result.measurements) {
    if (measurement.ok()) times.push_back(measurement.time_ms);
  }
  return times;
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
