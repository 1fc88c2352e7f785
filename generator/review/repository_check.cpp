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
  if (!run.is_ours()) return "it is in another tuner's format, and belongs to that project";
  const fs::path proper = kResultsFolder / result_path(run);
  const fs::path& path = run.path;
  // Any tag will do, but not those of results that lost to the one beside them.
  const fs::path tag = path.stem().extension();
  if (path.parent_path() / path.stem().stem().concat(".json") == proper &&
      path.extension() == ".json" && tag != ".partial" && tag != ".slight") {
    return std::nullopt;
  }
  return "it belongs at " + proper.generic_string();
}

// One fault for each header with a row that the results alone do not generate.
std::vector<std::string> rows_without_results(const Inputs& results) {
  // A plan writes nothing, so this folder never exists.
  GenerateOptions options;
  options.folder = os::temporary_folder() / fmt::format("hone-empty-{:x}", std::random_device()());
  const std::vector<FileChange> generated = plan_generation(results, options).files;
  std::vector<std::string> faults;
  for (const auto& [family, headers] : read_tree(kDatabaseFolder, kHoneDialect).families) {
    for (const auto& [precision, header] : headers) {
      const auto file = std::ranges::find(generated, header_path(options.folder, family, precision),
                                          &FileChange::path);
      const Table expected =
          file == generated.end() ? Table() : parse_headers(file->after.value(), "").at(0).table;
      std::vector<RowChange> changes;
      add_row_changes(expected, header.table, changes, changes);
      if (changes.empty()) continue;
      const RowChange first =
          std::ranges::min(changes, {}, [](const RowChange& one) { return one.key.level; });
      faults.push_back(fmt::format("{}: there is no result for the row of {}",
                                   header_path(kDatabaseFolder, family, precision).generic_string(),
                                   describe(first.key)));
    }
  }
  return faults;
}

}  // namespace

std::optional<std::string> why_foreign(const Run& run) {
  if (!run.is_ours()) return std::nullopt;
  const Family* family = run.description;
  if (family == nullptr) {
    return fmt::format("Hone has no family {} with the kernel set '{}' and these parameters",
                       run.family, run.kernel_set);
  }
  if (std::ranges::count(family->precisions, run.precision) == 0) {
    return fmt::format("{} does not exist in precision {}", run.family, number_of(run.precision));
  }
  for (const auto& size : family->sizes) {
    if (!run.sizes.contains(size.first)) return "its sizes are not those of " + run.family;
  }
  for (const std::string& name : run.parameter_names) {
    if (std::ranges::count(family->parameters, name, &Parameter::name) == 0) {
      return fmt::format("{} has no parameter {}", run.family, name);
    }
  }
  return std::nullopt;
}

RepositoryState read_repository() {
  RepositoryState state{full_reader().read({kResultsFolder})};
  std::vector<std::string>& faults = state.results.faults;
  const std::vector<std::string> names = local_names();
  for (const Run& run : state.results.runs) {
    for (const auto& why : {why_foreign(run), why_misplaced(run)}) {
      if (why) faults.push_back(fmt::format("{}: {}", run.origin, *why));
    }
    if (const auto place = run.is_ours() ? find_private_text(run, names) : std::nullopt)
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
                            run.family, printable(run.device.name));
  }
  return carry_out(state.plan, true);
}

}  // namespace hone
