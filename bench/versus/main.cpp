// Hone beside CLBlast's tuners on the device at hand: the time to tune from a cold compiler cache,
// and all winners timed again by one timer. docs/performance.md has the commands.
#include <CLI/CLI.hpp>

#include <random>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "bench/versus/plot.hpp"
#include "bench/versus/retime.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "tuner/clblast/clblast_provider.hpp"
#include "tuner/clblast/library_runner.hpp"
#include "tuner/commands/device_choice.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/measure/worker/worker_main.hpp"

namespace hone::bench {
namespace {

namespace fs = std::filesystem;

struct Settings {
  std::vector<std::string> families;
  std::string checkout;
  std::string library;
  DeviceOptions devices;
  std::string recorded;
  std::string tuners;
  int runs = 1;
  bool builtin = false;
  std::vector<std::string> tune_options;
  std::vector<std::string> results;
  std::vector<std::string> rows;
  std::string plot;
  std::string out;
};

void run_cold(const std::vector<std::string>& command, const std::string& name,
              const fs::path& cache) {
  os::set_environment("CUDA_CACHE_PATH", (cache / "cuda").string());
  os::set_environment("POCL_CACHE_DIR", (cache / "pocl").string());
  const Stopwatch tuning;
  const os::Finished finished = os::run(command);
  if (finished.status != 0) throw Error("{} failed:\n{}", name, finished.output);
  fmt::print("{:>8.1f} s  {}\n", tuning.seconds(), name);
  std::fflush(stdout);
}

void run_clblast_tuners(const Settings& settings, const DeviceInfo& device,
                        const fs::path& folder) {
  std::set<std::string> programs;
  for (const std::string& name : settings.families) {
    programs.insert("clblast_tuner_" + find_builtin_family(name)->foreign_tuner->suffix);
  }
  const fs::path home = fs::current_path();
  const fs::path tuners = settings.tuners.empty() ? fs::path() : fs::absolute(settings.tuners);
  make_folders(folder);
  fs::current_path(folder);
  // The routine tuners read what the others wrote.
  for (const bool routines : {false, true}) {
    for (const std::string& program : programs) {
      if (routines != (program.find("routine") != std::string::npos)) continue;
      run_cold(
          {(tuners / program).string(), "-platform", std::to_string(device.platform), "-device",
           std::to_string(device.index_in_platform), "-threads", std::to_string(os::core_count())},
          program, folder / program);
    }
  }
  fs::current_path(home);
}

void run_hone(const Settings& settings, const DeviceInfo& device, int seed,
              const fs::path& folder) {
  std::vector<std::string> command = {
      (fs::canonical(os::own_program()).parent_path() / "hone").string(), "tune"};
  command.insert(command.end(), settings.families.begin(), settings.families.end());
  command.insert(command.end(), {"--precision", "32", "--device", std::to_string(device.index),
                                 "--seed", std::to_string(seed), "--out", folder.string()});
  if (!settings.builtin) command.insert(command.end(), {"--clblast", settings.checkout});
  if (!settings.builtin && !settings.library.empty())
    command.insert(command.end(), {"--library", settings.library});
  command.insert(command.end(), settings.tune_options.begin(), settings.tune_options.end());
  run_cold(command, fmt::format("hone tune, seed {}", seed), folder / "cache");
  fs::remove_all(folder / "cache");
}

// The fastest over a family's stages. Stages that report different parameters each add theirs.
NamedValues clblast_winner(const Family& family, const fs::path& folder) {
  std::map<std::string, std::pair<double, std::int64_t>> fastest;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (!file.filename().string().ends_with("_32.json")) continue;
    const JsonValue json = JsonValue::parse(read_text(file, kMaxResultBytes), file.string());
    if (std::ranges::count(family.foreign_tuner->stages, json.text_or("kernel_family"),
                           &Stage::name) == 0)
      continue;
    for (const JsonValue& result : json["results"].items()) {
      const double time = result["time"].real();
      for (const auto& [name, value] : result["parameters"].named_integers()) {
        if (!fastest.contains(name) || time < fastest[name].first) fastest[name] = {time, value};
      }
    }
  }
  if (fastest.empty()) throw Error("{} has no result for {}", folder.string(), family.name);
  NamedValues winner;
  for (const auto& [name, entry] : fastest) winner[name] = entry.second;
  return winner;
}

Result hone_result(const Family& family, const fs::path& folder, const DeviceInfo& device) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (file.filename() != family.name + "_32.json") continue;
    if (Result result = read_result(file); result.device == device.identity) return result;
  }
  throw Error("{} has no result for {} on {}", folder.string(), family.name, device.identity.name);
}

// Returns the time of CLBlast's winner at the first size.
double compare(const Settings& settings, const OpenDevice& device, const Family& family,
               const std::vector<Result>& results, std::vector<std::vector<std::string>>& table) {
  std::list<Workload> workloads;
  std::vector<Contender> contenders;
  std::vector<std::string> names;
  const auto enter = [&](const std::string& name, const std::string& kernel_set,
                         Configuration values) {
    const auto checkout =
        make_clblast_provider({settings.checkout, settings.library}, {}, {"loaded", ""});
    Workload& workload = workloads.emplace_back(
        kernel_set == checkout->set() ? checkout->workload(family, Precision::kSingle, device.info)
                                      : assemble_workload(family, kernel_set, Precision::kSingle));
    workload.borrowed = results[0].borrowed;
    contenders.push_back({&workload, std::move(values)});
    const bool is_unsafe =
        family.find_hazard(kernel_set, contenders.back().values, Precision::kSingle) != nullptr;
    names.push_back(name + (is_unsafe ? " (unsafe)" : ""));
  };
  enter("CLBlast's tuner", kClblastSet,
        family.configuration_from(clblast_winner(family, settings.recorded)));
  for (const Result& result : results) {
    // A routine's buffers depend on what it borrows.
    if (!family.borrows.empty() && result.kernel_set != kClblastSet) continue;
    enter(fmt::format("Hone, {} kernels, seed {}", result.kernel_set, result.seed),
          result.kernel_set,

          result.winner);
  }
  for (const std::string& row : settings.rows) {
    if (!row.starts_with(family.name + ":")) continue;
    const NamedValues values = parse_assignments(row.substr(family.name.size() + 1));
    enter("the given row", kClblastSet, family.configuration_from(values));
  }

  std::vector<std::vector<double>> times(contenders.size());
  for (const Race& race : results[0].races) {
    const std::vector<double> medians = retime(device, contenders, race.sizes);
    for (std::size_t i = 0; i < times.size(); ++i) times[i].push_back(medians[i]);
  }
  for (std::size_t i = 0; i < times.size(); ++i) {
    auto& row = table.emplace_back(std::vector<std::string>{
        i == 0 ? family.name : "", names[i], format_time(geometric_mean(times[i])),
        fmt::format("{:.3f}", geometric_mean(times[0]) / geometric_mean(times[i]))});
    if (family.is_threshold) continue;
    for (const double time_ms : times[i]) row.push_back(fmt::format("{:.1f}", time_ms * 1e3));
  }
  return times[0].at(0);
}

void run(Settings settings) {
  if (settings.families.empty()) {
    for (const Family& family : builtin_families()) {
      if (family.foreign_tuner) settings.families.push_back(family.name);
    }
  }
  for (const std::string& name : settings.families) {
    if (find_builtin_family(name) == nullptr) throw Error("unknown family '{}'", name);
  }
  const fs::path work = fs::absolute(
      settings.out.empty()
          ? fs::temp_directory_path() / fmt::format("hone-versus-{:x}", std::random_device()())
          : fs::path(settings.out));
  // Through a worker: some loaders damage this process's environment, which the tuners inherit.
  DeviceInfo chosen =
      choose_devices(list_devices(settings.devices.compile_timeout_s), settings.devices)
          .at(0)
          .at(0);
  fmt::print("{}, driver {}, {} cores, single precision\n", chosen.identity.name,
             chosen.details.driver_version, os::core_count());
  if (settings.recorded.empty()) {
    settings.recorded = (work / "clblast").string();
    run_clblast_tuners(settings, chosen, settings.recorded);
  }
  std::vector<fs::path> folders;
  for (int seed = 1; seed <= settings.runs; ++seed) {
    run_hone(settings, chosen, seed, folders.emplace_back(work / fmt::format("seed-{}", seed)));
  }
  folders.insert(folders.end(), settings.results.begin(), settings.results.end());
  if (folders.empty()) throw Error("give --runs or --results");

  // A row that the library would refuse for a few bytes of local memory can still be timed.
  chosen.local_bytes += 1024;
  const OpenDevice device(chosen);
  std::vector<std::vector<std::string>> table = {
      {"family", "winner of", "geometric mean", "speed", "us at each size"}};
  for (const std::string& name : settings.families) {
    const Family& family = *find_builtin_family(name);
    std::vector<Result> results;
    results.reserve(folders.size());
    for (const fs::path& folder : folders) results.push_back(hone_result(family, folder, chosen));
    double rival_ms = 0;
    try {
      rival_ms = compare(settings, device, family, results, table);
    } catch (const cl::Error& error) {
      fmt::print("\n{}", format_table(table));
      throw Error("{}: {}", name, describe(error));
    }
    if (name != "xgemm" || settings.plot.empty()) continue;
    std::erase_if(results, [](const Result& result) { return result.kernel_set != kClblastSet; });
    replace_file(settings.plot, plot_progress(results, rival_ms));
  }
  fmt::print("\n{}", format_table(table));
  if (settings.out.empty()) fs::remove_all(work);
}

}  // namespace
}  // namespace hone::bench

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == hone::kWorkerArgument)
    hone::run_worker(*hone::make_clblast_library());
  hone::bench::Settings settings;
  CLI::App app("Hone beside CLBlast's tuners. Words after -- go to hone tune");
  app.add_option("--families", settings.families, "Default: all")->delimiter(',');
  app.add_option("--clblast", settings.checkout, "A CLBlast checkout")
      ->envname("CLBLAST_CHECKOUT")
      ->required();
  app.add_option("--library", settings.library, "The CLBlast library (default: the system's)");
  app.add_option("--device", settings.devices.device, "As for hone tune");
  app.add_option("--tuners", settings.tuners, "The folder of clblast_tuner_* (default: on PATH)");
  app.add_option("--recorded", settings.recorded,
                 "Take their files from this folder instead of running them");
  app.add_option("--runs", settings.runs, "How often to run Hone, each time with the next seed");
  app.add_flag("--builtin", settings.builtin, "Have Hone tune its own kernels");
  app.add_option("--results", settings.results, "Further results of Hone, of either kernel set");
  app.add_option("--row", settings.rows,
                 "A further row for CLBlast's kernel, as FAMILY:NAME=VALUE,...");
  app.add_option("--plot", settings.plot, "Write xgemm's progress to this SVG file");
  app.add_option("--out", settings.out, "Keep all results in this new folder");
  char** const separator = std::find(argv, argv + argc, std::string_view("--"));
  if (separator != argv + argc) settings.tune_options.assign(separator + 1, argv + argc);
  CLI11_PARSE(app, static_cast<int>(separator - argv), argv);
  try {
    hone::bench::run(settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_versus: {}\n", error.what());
    return 1;
  }
}
