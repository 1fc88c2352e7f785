#include <limits>

#include "base/cli/command_line.hpp"
#include "family/family_reader.hpp"
#include "tuner/clblast/library_runner.hpp"
#include "tuner/commands/application/application.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/commands/tune.hpp"
#include "tuner/measure/worker/worker_main.hpp"

namespace hone {
namespace {

struct Arguments {
  bool json = false;
  TuneCommand tune;
  VerifyOptions verify;
  ReplayOptions replay;
  ApplicationOptions application;
  int status = 0;
};

// Adds a flag whose text `take` converts. Its errors are usage errors that name the flag.
CLI::Option* add_flag_with_value(CLI::App& command, const std::string& flag,
                                 const std::string& kind, const std::string& help,
                                 const std::function<void(const std::string&)>& take) {
  const auto convert = [=](const std::string& text) {
    try {
      take(text);
    } catch (const Error& error) {
      throw UsageError("{}: {}", flag, error.what());
    }
  };
  return command.add_option_function<std::string>(flag, convert, help)->type_name(kind);
}

std::int64_t whole_number(const std::string& text, std::int64_t least,
                          std::int64_t most = std::numeric_limits<std::int32_t>::max()) {
  const auto number = parse_integer(text);
  if (!number || *number < least || *number > most) {
    throw UsageError("expected a whole number from {} to {}, not '{}'", least, most,
                     printable(text));
  }
  return *number;
}

template <typename Target>
CLI::Option* add_count(CLI::App& command, const std::string& flag, const std::string& help,
                       Target& target, std::int64_t least,
                       std::int64_t most = std::numeric_limits<std::int32_t>::max()) {
  return add_flag_with_value(command, flag, "N", help,
                             [&target, least, most](const std::string& text) {
                               target = static_cast<Target>(whole_number(text, least, most));
                             });
}

template <typename Target>
void add_duration(CLI::App& command, const std::string& flag, const std::string& help,
                  Target& seconds) {
  add_flag_with_value(command, flag, "TIME", help, [&seconds](const std::string& text) {
    static const std::map<std::string, double> kUnits = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                                         {"m", 60}, {"min", 60},  {"h", 3600}};
    const std::size_t unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parse_real(text.substr(0, unit_at));
    const auto unit = kUnits.find(lower_case(trim(text.substr(unit_at))));
    if (!number || *number <= 0 || *number > 1e9 || unit == kUnits.end()) {
      throw UsageError("expected a time such as 500ms, 90s, 5m or 2h, not '{}'", printable(text));
    }
    seconds = *number * unit->second;
  });
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, const std::string& kind,
                      const std::string& help, std::filesystem::path& path) {
  return add_flag_with_value(command, flag, kind, help, [&path](const std::string& text) {
    if (text.empty()) throw UsageError("the path is empty");
    path = text;
  });
}

// `names` are those of the first modes, in their order.
void add_search(CLI::App& command, const std::vector<std::string>& names, SearchMode& search,
                std::string* chosen = nullptr) {
  add_flag_with_value(command, "--search", join(names, "|"),
                      "How candidates are chosen (default: auto)",
                      [names, &search, chosen](const std::string& text) {
                        const auto name = std::ranges::find(names, lower_case(text));
                        if (name == names.end())
                          throw UsageError("{}", unknown_name("search", text, names));
                        search = static_cast<SearchMode>(name - names.begin());
                        if (chosen != nullptr) *chosen = *name;
                      });
}

void add_device_options(CLI::App& command, DeviceOptions& options) {
  command
      .add_option("--device", options.device,
                  "From hone devices (default: the first GPU, else the first device)")
      ->type_name("INDEX|NAME|all");
  add_count(command, "--platform", "Only this platform's devices; --device then counts within it",
            options.platform, 0);
  add_count(command, "--jobs", "Worker processes (default: about one per core, as memory allows)",
            options.jobs, 1, 1024);
  add_duration(command, "--compile-timeout", "Limit for one compile (default: 60s)",
               options.compile_timeout_s);
  add_duration(command, "--run-timeout", "Limit for one launch (default: 10s)",
               options.run_timeout_s);
}

void add_sizes(CLI::App& command, NamedValues& sizes) {
  for (const std::string name : {"m", "n", "k"}) {
    add_flag_with_value(
        command, "-" + name, "N", "The size " + name + " of the families that have one",
        [name, &sizes](const std::string& text) { sizes[name] = whole_number(text, 1); });
  }
  add_flag_with_value(command, "--size", "NAME=N,...", "Other sizes",
                      [&sizes](const std::string& text) {
                        for (const auto& [name, size] : parse_assignments(text, INT32_MAX))
                          sizes[name] = size;
                      })
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter(',');
}

void add_tune(CLI::App& app, Arguments& arguments) {
  TuneCommand& tune = arguments.tune;
  TuneOptions& options = tune.options;
  CLI::App& command =
      *app.add_subcommand("tune", "Find the fastest correct parameters, and write JSON results");
  command.add_option("family", tune.families, "From hone families (default: all)")->type_name("");
  command
      .add_option("--precision", tune.precisions,
                  "16, 32, 64, 3232 or 6464, with commas (default: all)")
      ->type_name("LIST|all");
  auto* clblast = add_path(command, "--clblast", "CHECKOUT",
                           "Tune the kernels of this CLBlast checkout", tune.clblast.checkout);
  add_path(command, "--spec", "FILE", "Tune the family of this description or T1 file", tune.spec)
      ->excludes(clblast);
  add_path(command, "--out", "DIR", "Where results and journals go (default: results)",
           options.out);
  add_path(command, "--tree", "DIR",
           "The database that has the current rows, if not the kernel set's own", tune.tree);
  add_sizes(command, options.sizes);
  add_path(command, "--problems", "FILE",
           "Tune for each problem of this CSV file, which has a column for each size",
           options.problems)
      ->excludes("-m", "-n", "-k", "--size");
  add_search(command, {"auto", "exhaustive", "random", "clblast"}, options.search,
             &options.search_name);
  add_duration(command, "--budget", "Limit for the whole run, such as 90s", options.budget_s);
  add_count(command, "--evaluations", "Configurations to try for each family and precision",
            options.evaluations, 1);
  add_count(command, "--seed", "For the search and the input data (default: 1)", options.seed, 0,
            INT64_MAX);
  command.add_flag("--fresh", options.fresh, "Start again instead of resuming");
  add_path(command, "--library", "FILE", "The CLBlast library (default: the system's)",
           tune.clblast.library);
  command.add_flag("--gemm-only", tune.clblast.gemm_only,
                   "Allow winners that break routines other than GEMM");
  command.add_flag("--no-verify", tune.clblast.no_verify,
                   "Do not run the winners in the CLBlast library");
  add_device_options(command, tune.devices);
  command.add_flag("--json", tune.json, "Print the summary as JSON");
  command.callback([&] { arguments.status = run_tune(tune); });
}

void add_verify(CLI::App& app, Arguments& arguments) {
  VerifyOptions& options = arguments.verify;
  CLI::App& command =
      *app.add_subcommand("verify", "Run rows in the CLBlast library, against a host reference");
  auto* results =
      command.add_option("results", options.results, "Result files or folders (default: results)")
          ->type_name("");
  command.add_option("--set", options.sets, "A row, such as xdot:WGS1=128,WGS2=32")
      ->type_name("FAMILY:ROW")
      ->excludes(results);
  command
      .add_option("--precision", options.precisions,
                  "With commas (default: 32 for --set, else all)")
      ->type_name("LIST|all");
  add_path(command, "--library", "FILE", "The CLBlast library (default: the system's)",
           options.library);
  command.add_flag("--all-routines", options.all_routines,
                   "Also those that run the same kernels as another");
  command.add_flag("--gemm-only", options.gemm_only,
                   "Of the routines that share GEMM's rows, run only GEMM");
  add_device_options(command, options.devices);
  command.add_flag("--json", options.json, "Print the outcome as JSON");
  command.callback([&] { arguments.status = run_verify(options); });
}

void add_replay(CLI::App& app, Arguments& arguments) {
  ReplayOptions& options = arguments.replay;
  CLI::App& command =
      *app.add_subcommand("replay", "Run the search on a recorded space, with no device");
  add_path(command, "space", "FILE",
           "T4 results, a Kernel Tuner cache, or CSV with a column per parameter and time_ms",
           options.path)
      ->required();
  add_count(command, "--evaluations", "Configurations to try", options.evaluations, 1)->required();
  add_count(command, "--seed", "For the search (default: 1)", options.seed, 0, INT64_MAX);
  add_search(command, {"auto", "exhaustive", "random"}, options.search);
  add_count(command, "--jobs", "Candidates proposed before the first is measured (default: 1)",
            options.jobs, 1, 1024);
  command.add_flag("--json", options.json, "Print the outcome as JSON");
  command.callback([&] { arguments.status = run_replay(options); });
}

CLI::App& add_wrapper(CLI::App& app, const char* name, const char* help, Arguments& arguments,
                      int (*run)(const ApplicationOptions&)) {
  CLI::App& command = *app.add_subcommand(name, help);
  // What follows "--" never gets here: see take_program.
  const auto refuse = [name](const std::vector<std::string>& words) {
    throw UsageError("put -- before the program: hone {} -- {}", name, printable(join(words, " ")));
  };
  command
      .add_option_function<std::vector<std::string>>("program", refuse,
                                                     "After --, the program and its arguments")
      ->type_name("");
  command.callback([&arguments, run] { arguments.status = run(arguments.application); });
  return command;
}

void add_record_and_run(CLI::App& app, Arguments& arguments) {
  ApplicationOptions& options = arguments.application;
  CLI::App& record =
      add_wrapper(app, "record", "Run a program, and show or capture its kernels and products",
                  arguments, record_application);
  add_path(record, "--out", "PATH",
           "The problems file to add to (default: calls.csv), or the new folder for --kernel",
           options.out);
  CLI::Option* fresh = record.add_flag("--fresh", options.fresh, "Start the problems file anew");
  const auto take_kernels = [&options](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (!is_identifier(name) || name.size() > 255)
        throw UsageError("--kernel: '{}' is not a kernel's name", printable(name));
      if (std::ranges::count(options.kernels, name) == 0) options.kernels.push_back(name);
    }
  };
  record
      .add_option_function<std::vector<std::string>>(
          "--kernel", take_kernels,
          "Capture this kernel as a family, with up to 1 GiB of its real data; may be repeated")
      ->type_name("NAME")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs("--out")
      ->excludes(fresh);
  CLI::App& run =
      add_wrapper(app, "run", "Run a program, and serve its products where that is faster",
                  arguments, run_application);
  add_path(run, "--results", "DIR", "What hone tune wrote (default: results)", options.results);
  run.add_flag("--report", options.report, "At the end, say which calls were served");
  run.add_flag("--serve-all", options.serve_all,
               "Serve every product, measured to be faster or not");
  run.add_flag("--print-environment", options.print_environment,
               "Run nothing; print the variables that do the same for a service");
}

// Takes what follows "--" off the command line of record and run, since CLI11 would split an
// argument such as "[a,b]".
std::vector<std::string> take_program(int& argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end() || (words[1] != "record" && words[1] != "run")) return {};
  argc = static_cast<int>(mark - words.begin());
  return {mark + 1, words.end()};
}

void define_commands(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "hone " HONE_VERSION);
  app.require_subcommand(0, 1);
  const auto add_listing = [&](const char* name, const char* help, int (*run)(bool)) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_flag("--json", arguments.json, "Print the list as JSON");
    command.callback([&arguments, run] { arguments.status = run(arguments.json); });
  };
  add_listing("devices", "List the OpenCL devices", run_devices);
  add_listing("families", "List the built-in kernel families", run_families);
  add_tune(app, arguments);
  add_record_and_run(app, arguments);
  add_verify(app, arguments);
  add_replay(app, arguments);
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == hone::kWorkerArgument)
    hone::run_worker(*hone::make_clblast_library());
  if (hone::is_clblast_tuner(argv[0])) return hone::run_clblast_tuner({argv, argv + argc});
  CLI::App app("Tunes OpenCL kernels on the attached device", "hone");
  hone::Arguments arguments;
  arguments.application.command = hone::take_program(argc, argv);
  hone::define_commands(app, arguments);
  return hone::run_command_line(app, argc, argv, arguments.status, hone::builtin_choices);
}
