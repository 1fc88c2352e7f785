#include <algorithm>
#include <cstdlib>
#include <limits>
#include <set>
#include <sstream>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "clblast/clblast_export.hpp"
#include "family/family_reader.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/commands/summary.hpp"
#include "tuner/commands/tune.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTunerPrefix = "clblast_tuner_";
// Hone's own results and journals. Hidden, so that a search for results finds each run once.
constexpr const char* kTunerFolder = ".hone";

std::string tuner_name(const std::string& program) {
  return lower_case(fs::path(program).stem().string());
}

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

// CLBlast's rules: -x or --x, the first occurrence counts, and what is unknown is no error.
class TunerFlags {
 public:
  explicit TunerFlags(std::vector<std::string> words) : words_(std::move(words)) {
    std::istringstream extra(environment_value("CLBLAST_ARGUMENTS").value_or(""));
    for (std::string word; extra >> word;) words_.push_back(word);
  }

  bool has(const std::string& name) const { return place_of(name) != words_.end(); }

  std::optional<std::string> text(const std::string& name, const char* variable = nullptr) {
    known_.push_back(name);
    const auto flag = place_of(name);
    if (flag == words_.end())
      return variable != nullptr ? environment_value(variable) : std::nullopt;
    if (flag + 1 == words_.end()) throw UsageError("-{} needs a value", name);
    return flag[1];
  }

  std::optional<std::int64_t> number(const std::string& name, std::int64_t least,
                                     const char* variable = nullptr) {
    const auto given = text(name, variable);
    if (!given) return std::nullopt;
    const auto value = parse_integer(trim(*given));
    if (!value || *value < least || *value > std::numeric_limits<std::int32_t>::max()) {
      throw UsageError("{}: expected a whole number from {}, not '{}'",
                       has(name) ? "-" + name : variable, least, printable(*given));
    }
    return value;
  }

  // Those that have been asked for.
  const std::vector<std::string>& known() const { return known_; }

  void note_unknown() const {
    for (const std::string& word : words_) {
      if (!word.starts_with('-') || parse_real(word)) continue;
      if (std::ranges::count(known_, word.substr(word.starts_with("--") ? 2 : 1)) > 0) continue;
      fmt::print(stderr, "note: {} is ignored, as this tuner has no such flag\n", printable(word));
    }
  }

 private:
  std::vector<std::string>::const_iterator place_of(const std::string& name) const {
    return std::ranges::find_if(
        words_, [&](const std::string& word) { return word == "-" + name || word == "--" + name; });
  }

  std::vector<std::string> words_;
  std::vector<std::string> known_;
};

std::vector<const Family*> families_of_tuner(const std::string& name) {
  std::vector<const Family*> families;
  std::set<std::string> names;
  for (const Family& family : builtin_families()) {
    if (!family.foreign_tuner) continue;
    const std::string its_name = std::string(kTunerPrefix) + family.foreign_tuner->suffix;
    names.insert(its_name);
    if (its_name == name) families.push_back(&family);
  }
  if (families.empty()) {
    throw UsageError("{}", unknown_name("tuner", name, {names.begin(), names.end()}));
  }
  return families;
}

void ignore_flag(TunerFlags& flags, const std::string& name, std::string_view why) {
  if (flags.text(name)) fmt::print(stderr, "note: -{} has no effect: {}\n", name, why);
}

void read_size_flags(TunerFlags& flags, const Family& family, TuneOptions& options) {
  static const std::map<std::string, std::string> kFlagNames = {
      {"kernel_h", "kernelh"}, {"kernel_w", "kernelw"}, {"batch_count", "batch_num"}};
  for (const auto& size : family.sizes) {
    const std::string& name = size.first;
    const auto given = flags.number(kFlagNames.contains(name) ? kFlagNames.at(name) : name, 1);
    if (given) options.sizes[name] = *given;
  }
  options.single_size = family.is_threshold && !options.sizes.empty();
  if (options.single_size && options.sizes.size() != family.sizes.size()) {
    throw UsageError("give all of -m, -n and -k, or none");
  }
}

void read_kernel_flags(TunerFlags& flags, const Family& family, TuneCommand& command) {
  if (const auto fraction = flags.text("fraction")) {
    const std::optional<double> one_in = parse_real(*fraction);
    list_clblast_candidates(command.options, one_in);
    if (!one_in || *one_in < 0 || (*one_in > 0 && *one_in < 1)) {
      throw UsageError("-fraction: expected N of at least 1, to try one in N, not '{}'",
                       printable(*fraction));
    }
  }
  if (const auto threads = flags.number("threads", 1)) {
    command.devices.jobs = static_cast<std::size_t>(*threads);
  }
  ignore_flag(flags, "max_l2_norm", "each element is checked, to a tolerance for its precision");
  for (const std::string& name : family.foreign_tuner->arguments) {
    if (family.scalars.contains(name)) ignore_flag(flags, name, "the scalars are fixed");
  }
}

TuneCommand tuner_command(TunerFlags& flags, const std::vector<const Family*>& families) {
  TuneCommand command;
  TuneOptions& options = command.options;
  options.search = SearchMode::kListed;
  options.search_name = "clblast";
  options.out = kTunerFolder;
  for (const Family* family : families) command.families.push_back(family->name);
  command.devices.platform =
      static_cast<std::size_t>(flags.number("platform", 0, "CLBLAST_PLATFORM").value_or(0));
  command.devices.device = std::to_string(flags.number("device", 0, "CLBLAST_DEVICE").value_or(0));
  command.precisions =
      std::to_string(number_of(parse_precision(flags.text("precision").value_or("32"))));
  options.least_samples = flags.number("runs", 1).value_or(0);
  const Family& family = *families[0];
  read_size_flags(flags, family, options);
  if (!family.foreign_tuner->suffix.starts_with("routine_"))
    read_kernel_flags(flags, family, command);
  return command;
}

// Empty if there is none.
fs::path surrounding_checkout() {
  if (const auto named = environment_value("CLBLAST_CHECKOUT")) return *named;
  for (fs::path folder = fs::current_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / "src" / "kernels" / "common.opencl")) return folder;
  }
  return {};
}

void leave_clblast_files(const TaskReport& report, bool single_size) {
  const Family& family = *find_builtin_family(report.family);
  const ClblastExport exported = single_size
                                     ? ClblastExport{{export_single_size(*report.result, family)}}
                                     : export_for_clblast(*report.result, family);
  for (const ClblastFile& file : exported.files) {
    if (file.text.empty()) continue;
    replace_file(file.name, file.text);
    fmt::print("Wrote {}\n", file.name);
  }
  if (exported.left_out > 0) {
    fmt::print(stderr, "note: {}: left out {} that CLBlast's script might pick over the winner\n",
               report.family, exported.left_out);
  }
  // Like CLBlast's tuner, the next start measures again. Only an interrupted run is resumed.
  fs::remove(report.journal);
}

int tune_as(const std::string& name, TunerFlags flags) {
  TuneCommand command = tuner_command(flags, families_of_tuner(name));
  if (flags.has("h") || flags.has("help")) {
    fmt::print("Hone {} standing in for CLBlast's {}.\nFlags, each with a value: -{}\n",
               HONE_VERSION, name, join(flags.known(), " -"));
    return 0;
  }
  flags.note_unknown();
  command.clblast.checkout = surrounding_checkout();
  if (command.clblast.checkout.empty()) {
    fmt::print(stderr,
               "warning: tuning Hone's built-in kernels, whose winners need not suit CLBlast's; "
               "for those, set CLBLAST_CHECKOUT or run inside a checkout\n");
  }
  const std::vector<TaskReport> reports = tune(command);
  if (std::ranges::any_of(reports, [](const TaskReport& one) { return one.evaluations > 0; })) {
    fmt::print("{}", summary_text(reports));
  }
  for (const TaskReport& report : reports) {
    if (report.ending == TaskReport::Ending::kComplete)
      leave_clblast_files(report, command.options.single_size);
  }
  // CLBlast's `alltuners` target starts every precision, and counts on success for the impossible.
  const auto is_skipped = [](const TaskReport& one) {
    return one.ending == TaskReport::Ending::kSkipped;
  };
  if (os::stop_signal() != 0 || !std::ranges::all_of(reports, is_skipped))
    return exit_status_of(reports);
  fmt::print(stderr, "{}: skipped: {}\n", name, reports[0].reason);
  return 0;
}

}  // namespace

bool is_clblast_tuner(const std::string& program) {
  return tuner_name(program).starts_with(kTunerPrefix);
}

int run_clblast_tuner(const std::vector<std::string>& words) {
  const std::string name = tuner_name(words.at(0));
  try {
    return tune_as(name, TunerFlags({words.begin() + 1, words.end()}));
  } catch (const std::exception& error) {
    if (os::stop_signal() != 0) return exit_status_of({});
    os::write_error(fmt::format("{}: {}\n", printable(name), error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kExitUsage : kExitFailed;
  }
}

}  // namespace hone
