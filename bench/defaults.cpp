// How well a default serves a device that had no part in choosing it.

#include "bench/recorded_spaces.hpp"
#include "generator/clblast/compat_defaults.hpp"
#include "generator/defaults/default_choice.hpp"
#include "tuner/search/replay.hpp"

namespace hone::bench {
namespace {

constexpr std::size_t kSearchedTimings = 200;

// What one device tried, in order.
using Tried = std::vector<std::pair<Configuration, std::optional<double>>>;

Tried search_on(const RecordedSpace& recorded, std::uint64_t seed) {
  Tried tried;
  const auto evaluate = [&](const Configuration& values) {
    return Observation{tried.emplace_back(values, recorded.time_ms.at(values)).second};
  };
  replay(*make_model_search(recorded.space(), seed), evaluate, {kSearchedTimings});
  return tried;
}

// A recording may lack some configurations. They could not be scored, so no rule gets to see them.
std::vector<Tried> others_of(std::vector<Tried> tried, std::size_t left_out,
                             const RecordedSpace& recorded) {
  tried.erase(tried.begin() + static_cast<std::ptrdiff_t>(left_out));
  for (Tried& rows : tried) {
    std::erase_if(rows, [&](const auto& row) { return !recorded.time_ms.contains(row.first); });
  }
  return tried;
}

Configuration our_default(const std::vector<Tried>& devices) {
  DefaultChooser chooser;
  std::vector<std::size_t> members;
  for (const Tried& tried : devices) {
    DeviceTimings timings;
    for (const auto& [values, time_ms] : tried) {
      if (time_ms) {
        timings.time_ms[values] = *time_ms;
      } else {
        timings.failed.insert(values);
      }
    }
    members.push_back(chooser.add(timings));
  }
  return chooser.choose(members).value_or(DefaultChoice()).values;
}

Configuration clblast_default(const std::vector<Tried>& devices) {
  std::vector<Timings> sections;
  for (const Tried& tried : devices) {
    sections.emplace_back();
    for (const auto& [values, time_ms] : tried) {
      if (time_ms) sections.back().emplace_back(values, *time_ms);
    }
  }
  return compat_default(sections);
}

// Zero for a default that fails or breaks the kernel's constraints.
double efficiency_on(const RecordedSpace& recorded, const Configuration& values) {
  const auto found = recorded.time_ms.find(values);
  if (found == recorded.time_ms.end() || !found->second) return 0;
  return *recorded.best_time_ms() / *found->second;
}

std::vector<std::string> compare_rules(const std::string& kernel,
                                       const std::vector<RecordedSpace>& devices,
                                       std::uint64_t seeds) {
  if (devices.size() < 2) throw Error("{} needs recordings from two devices or more", kernel);
  Mean ours;
  Mean clblast;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    std::vector<Tried> tried;
    tried.reserve(devices.size());
    for (const RecordedSpace& device : devices)
      tried.push_back(search_on(device, seed * devices.size() + tried.size()));
    for (std::size_t out = 0; out < devices.size(); ++out) {
      const std::vector<Tried> others = others_of(tried, out, devices[out]);
      ours.add(efficiency_on(devices[out], our_default(others)));
      clblast.add(efficiency_on(devices[out], clblast_default(others)));
    }
  }
  Mean knowing_all;
  std::vector<Tried> everything;
  everything.reserve(devices.size());
  for (const RecordedSpace& device : devices)
    everything.emplace_back(device.time_ms.begin(), device.time_ms.end());
  for (std::size_t out = 0; out < devices.size(); ++out) {
    knowing_all.add(
        efficiency_on(devices[out], our_default(others_of(everything, out, devices[out]))));
  }
  return {kernel, ours.text(), clblast.text(), knowing_all.text()};
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  using namespace hone;
  try {
    if (argc != 3) throw UsageError("usage: bench_defaults SEEDS FOLDER");
    const std::uint64_t seeds = bench::seed_count(argv[1]);
    std::vector<std::vector<std::string>> table = {
        {"Kernel", "Hone", "--compat", "Hone, knowing every timing"}};
    for (const auto& [kernel, devices] : bench::read_kernels(argv[2])) {
      table.push_back(bench::compare_rules(kernel, devices, seeds));
    }
    fmt::print("{}", format_table(table));
    return 0;
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return kExitFailed;
  }
}
