// How well the generated tables serve a device that had no part in making them.

#include <algorithm>
#include <array>
#include <numeric>

#include "bench/recorded_spaces.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/fold/naming/architecture.hpp"
#include "tuner/search/replay.hpp"

namespace hone::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSearchedTimings = 200;
constexpr std::size_t kChoices = 8;

struct Recording {
  Device device;
  RecordedSpace space;
};

// From a name such as xgemm-rtx3090.csv.
Device device_of(const fs::path& file) {
  const std::map<std::string, std::string> amd_chips = {
      {"mi50", "gfx906"}, {"mi250x", "gfx90a"}, {"w6600", "gfx1032"}, {"w7800", "gfx1100"}};
  const std::string model = split(file.stem().string(), '-').back();
  if (amd_chips.contains(model)) return {"AMD", "GPU", amd_chips.at(model), model};
  const std::string card = model.substr(0, model.find("laptop"));
  std::vector<std::string> found = nvidia_architectures(card);
  if (found.empty()) found = nvidia_architectures("rtx" + card);
  if (found.size() != 1) throw Error("{}: the model {} is unknown", file.string(), model);
  return {"NVIDIA", "GPU", found[0], model};
}

using Tried = std::map<Configuration, std::optional<double>>;

Tried model_search(const RecordedSpace& recorded, std::uint64_t seed) {
  Tried tried;
  const auto evaluate = [&](const Configuration& values) {
    return Observation{tried[values] = recorded.time_ms.at(values)};
  };
  replay(*make_model_search(recorded.space(), seed), evaluate, {kSearchedTimings});
  return tried;
}

// Half at random. The rest are the nearest to the best so far, as a simpler tuner might choose.
Tried random_then_climbing(const RecordedSpace& recorded, std::uint64_t seed) {
  std::vector<const Tried::value_type*> untried;
  untried.reserve(recorded.time_ms.size());
  for (const auto& entry : recorded.time_ms) untried.push_back(&entry);
  Random(seed).shuffle(untried);
  Tried tried;
  const Tried::value_type* best = nullptr;
  const auto differences = [&](const Tried::value_type* other) {
    return std::inner_product(best->first.begin(), best->first.end(), other->first.begin(), 0,
                              std::plus(), std::not_equal_to());
  };
  while (tried.size() < kSearchedTimings && !untried.empty()) {
    const bool climbs = best != nullptr && tried.size() >= kSearchedTimings / 2;
    const auto next = climbs ? std::ranges::min_element(untried, {}, differences) : untried.begin();
    tried.insert(**next);
    if ((*next)->second && (best == nullptr || (*next)->second < best->second)) best = *next;
    untried.erase(next);
  }
  return tried;
}

// What `scored` lacks could not be judged, so no rule gets to see it.
Run run_of(const Device& device, const Tried& tried, const RecordedSpace& scored) {
  Run run;
  run.family = "recorded";
  run.kernel_set = kClblastSet;
  run.device = device;
  run.complete = true;
  for (std::size_t i = 0; i < tried.begin()->first.size(); ++i) {
    run.parameter_names.push_back(fmt::format("P{:02}", i));
  }
  for (const auto& [values, time_ms] : tried) {
    if (!scored.time_ms.contains(values)) continue;
    if (time_ms) {
      run.values.insert(run.values.end(), values.begin(), values.end());
      run.times.push_back(*time_ms);
    } else {
      run.failed.push_back(values);
    }
  }
  return run;
}

// Of the best among the first 1, 2, ... choices. Zero for a row that fails or breaks a constraint.
std::vector<double> efficiencies(const Inputs& inputs, bool compat, const Recording& left_out) {
  GenerateOptions options = tree_options("no-such-folder", compat);
  if (compat) options.format = clblast_format(true);
  const fs::path file = header_path(options.folder, "recorded", Precision::kSingle);
  const UpdatePlan plan = plan_generation(inputs, options);
  const std::string text = std::ranges::find(plan.files, file, &FileChange::path)->after.value();
  const auto rows =
      parse_headers(text, "", kClblastDialect)[0].find_rows(left_out.device, {}, kChoices);
  std::vector<double> best(kChoices);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Configuration values;
    for (const auto& parameter : rows[i].parameters) values.push_back(parameter.second);
    const auto found = left_out.space.time_ms.find(values);
    if (found == left_out.space.time_ms.end() || !found->second) continue;
    for (std::size_t j = i; j < kChoices; ++j)
      best[j] = std::max(best[j], *left_out.space.best_time_ms() / *found->second);
  }
  return best;
}

// Adds a line for leaving out one device, and one for leaving out its whole architecture.
template <typename Search>
void compare_rules(const std::string& kernel, const std::vector<Recording>& recordings,
                   const std::string& search_name, const Search& search, std::uint64_t seeds,
                   std::vector<std::vector<std::string>>& table) {
  std::map<bool, std::array<Mean, 4>> means;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    std::vector<Tried> tried;
    tried.reserve(recordings.size());
    for (const Recording& one : recordings) {
      tried.push_back(search(one.space, seed * recordings.size() + tried.size()));
    }
    for (const bool whole : {false, true}) {
      for (const Recording& left_out : recordings) {
        Inputs inputs;
        for (std::size_t i = 0; i < recordings.size(); ++i) {
          const Device& device = recordings[i].device;
          if (whole ? device.architecture == left_out.device.architecture
                    : device == left_out.device)
            continue;
          inputs.runs.push_back(run_of(device, tried[i], left_out.space));
        }
        if (inputs.runs.empty()) throw Error("{} needs recordings from two architectures", kernel);
        const std::vector<double> ours = efficiencies(inputs, false, left_out);
        means[whole][0].add(efficiencies(inputs, true, left_out)[0]);
        means[whole][1].add(ours[0]);
        means[whole][2].add(ours[3]);
        means[whole][3].add(ours.back());
      }
    }
  }
  for (const auto& [whole, all] : means) {
    table.push_back({kernel, search_name, whole ? "architecture" : "device"});
    for (const Mean& mean : all) table.back().push_back(mean.text());
  }
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  using namespace hone;
  using namespace hone::bench;
  try {
    if (argc != 3) throw UsageError("usage: bench_defaults SEEDS FOLDER");
    const std::uint64_t seeds = seed_count(argv[1]);
    std::map<std::string, std::vector<Recording>> kernels;
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(argv[2]), {})) {
      if (file.extension() != ".csv") continue;
      kernels[split(file.stem().string(), '-')[0]].push_back(
          {device_of(file), read_recorded_space(file)});
    }
    std::vector<std::vector<std::string>> table = {
        {"Kernel", "Search", "Left out", "--compat", "1 row", "4 rows", "8 rows"}};
    for (const auto& [kernel, recordings] : kernels) {
      compare_rules(kernel, recordings, "Hone's", model_search, seeds, table);
      compare_rules(kernel, recordings, "climbing", random_then_climbing, seeds, table);
    }
    fmt::print("{}", format_table(table));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return kExitFailed;
  }
}
