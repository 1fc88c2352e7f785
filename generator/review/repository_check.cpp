#include "generator/review/repository_check.hpp"

#include <algorithm>
#include <random>

#include "base/os/system.hpp"
#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/privacy.hpp"
#include "inputs/inputs.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> why_misplaced(const Run& run) {
  if (!run.result) return "it is in another tuner's format, and belongs to that project";
  const fs::path proper = kResultsFolder / result_path(*run.result);
  const fs::path& path = run.path;
  // Any tag will do, but not those of results that lost to the one beside them.
  const fs::path tag = path.stem().extension();
  if (path.parent_path() / path.stem().stem().concat(".json") == proper &&
      path.extension() == ".json" && tag != ".partial" && tag != ".slight") {
    return std::nullopt;
  }
  return "it belongs at " + proper.generic_string();
}

// The lines that `text` has and `generated` lacks.
std::vector<std::string> surplus_lines(const std::string& text, const std::string& generated) {
  std::vector<std::string> lines = split(difference({"", text, generated}), '\n');
  lines.erase(lines.begin(), lines.begin() + 2);
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with('-'); });
  for (std::string& line : lines) line = std::string(trim(line.substr(1)));
  return lines;
}

// One fault for each header with lines that the results alone do not generate.
std::vector<std::string> rows_without_results(const Inputs& results) {
  // A plan writes nothing, so this folder never exists.
  GenerateOptions options;
  options.folder = os::temporary_folder() / fmt::format("hone-empty-{:x}", std::random_device()());
  std::map<fs::path, std::string> generated;
  for (const FileChange& change : plan_generation(results, options).files) {
    generated[change.path] = change.after.value_or("");
  }
  std::vector<std::string> faults;
  for (const std::string& family : families_in(kDatabaseFolder)) {
    for (const Precision precision : kPrecisions) {
      const fs::path header = header_path(kDatabaseFolder, family, precision);
      if (!fs::exists(header)) continue;
      const auto expected = generated.find(header_path(options.folder, family, precision));
      if (expected == generated.end()) {
        faults.push_back(header.generic_string() + ": its rows have no result");
        continue;
      }
      std::vector<std::string> lines =
          surplus_lines(read_text(header, kMaxHeaderBytes), expected->second);
      if (lines.empty()) continue;
      lines.resize(std::min<std::size_t>(lines.size(), 4));
      faults.push_back(
          fmt::format("{}: there is no result for {}", header.generic_string(), join(lines, " ")));
    }
  }
  return faults;
}

}  // namespace

std::optional<std::string> why_foreign(const Run& run) {
  const Result& result = *run.result;
  const Family* family = run.description;
  if (family == nullptr) {
    return fmt::format("Hone has no family {} with the kernel set '{}' and these parameters",
                       result.family, result.kernel_set);
  }
  if (std::ranges::count(family->precisions, result.precision) == 0) {
    return fmt::format("{} does not exist in precision {}", result.family,
                       number_of(result.precision));
  }
  for (const auto& size : family->sizes) {
    if (!result.sizes.contains(size.first)) return "its sizes are not those of " + result.family;
  }
  for (const std::string& name : result.parameter_names) {
    if (std::ranges::count(family->parameters, name, &Parameter::name) == 0) {
      return fmt::format("{} has no parameter {}", result.family, name);
    }
  }
  return std::nullopt;
}

RepositoryState read_repository() {
  RepositoryState state{full_reader().read({kResultsFolder})};
  std::vector<std::string>& faults = state.results.faults;
  const std::vector<std::string> names = local_names();
  for (const Run& run : state.results.runs) {
    for (const auto& why : {run.result ? why_foreign(run) : std::nullopt, why_misplaced(run)}) {
      if (why) faults.push_back(fmt::format("{}: {}", run.origin, *why));
    }
    if (const auto place = run.result
                               ? find_private_text(JsonValue::parse(run.text, run.origin), names)
                               : std::nullopt)
      faults.push_back(printable(*place) +
                       ": it names a local path, user or host; hone-db submit removes those");
  }
  for (const std::string& name : state.results.others)
    faults.push_back(name + ": it is not a result");
  if (!faults.empty()) return state;
  GenerateOptions options;
  options.folder = kDatabaseFolder;
  state.plan = plan_generation(state.results, options);
  // Generating keeps the rows that no result replaces, so it alone would let them through.
  if (state.plan.files.empty()) faults = rows_without_results(state.results);
  return state;
}

int check_repository() {
  RepositoryState state = read_repository();
  refuse_faults(state.results.faults);
  // Not a fault, or no kernel could change until every device had been tuned again.
  for (const Run& run : state.results.runs) {
    if (!run.is_stale()) continue;
    state.plan.remarks.warn("{} on {} was measured with other kernel sources than the present ones",
                            run.table_name(), printable(run.device.name));
  }
  return carry_out(state.plan, true);
}

}  // namespace hone
