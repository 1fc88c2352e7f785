#include "generator/commands/commands.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/migrate.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/fold/naming/architecture.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/repository_check.hpp"
#include "inputs/inputs.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

void parse_added_parameter(const std::string& text, std::map<std::string, NamedValues>& added) {
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() != 2)
    throw UsageError("--add-parameter takes FAMILY:NAME=VALUE, not '{}'", printable(text));
  for (const auto& [name, value] : parse_assignments(parts[1])) added[parts[0]][name] = value;
}

GenerateOptions options_from(const GenerateArguments& arguments) {
  GenerateOptions options =
      arguments.clblast.empty()
          ? tree_options(arguments.out, arguments.compat, arguments.options)
          : checkout_options(arguments.clblast, arguments.compat, arguments.options);
  options.advice_on_kernel_sets = advice_on_kernel_sets(arguments.clblast);
  for (const std::string& text : arguments.added_parameters) {
    parse_added_parameter(text, options.added_parameters);
  }
  for (const std::string& file : arguments.specs) options.descriptions.push_back(read_family(file));
  return options;
}

}  // namespace

int generate_command(const GenerateArguments& arguments) {
  const GenerateOptions options = options_from(arguments);
  std::vector<fs::path> paths(arguments.results.begin(), arguments.results.end());
  const bool has_other_work = !arguments.database.empty() || !options.remove_devices.empty() ||
                              !arguments.added_parameters.empty() || options.name_space;
  if (paths.empty() && (fs::exists(kResultsFolder) || !has_other_work)) {
    paths.emplace_back(kResultsFolder);
  }
  std::optional<fs::path> database;
  if (!arguments.database.empty()) database = arguments.database;
  Inputs inputs = load_inputs(paths, database, options.descriptions);
  // The results of another kernel set are no reason to refuse upkeep that did not ask for them.
  if (arguments.results.empty() && has_other_work && !arguments.clblast.empty() &&
      !options.mix_kernel_sets) {
    std::erase_if(inputs.runs, [](const Run& run) { return run.kernel_set != kClblastSet; });
  }
  return carry_out(plan_generation(inputs, options), arguments.check);
}

int migrate_command(const std::vector<std::string>& headers, const std::string& out) {
  const Migration migration = plan_migration({headers.begin(), headers.end()}, out);
  print_remarks(migration.remarks);
  apply_changes(out, migration.files);
  fmt::print("Read {} rows in {}. Changed {} in {}.\n", migration.rows,
             counted(migration.tables, "table"), counted(migration.files.size(), "file"), out);
  return 0;
}

int architecture_command(const std::string& model) {
  const std::vector<std::string> found = nvidia_architectures(model);
  if (found.empty()) throw Error("the NVIDIA model '{}' is unknown", printable(model));
  if (found.size() > 1) {
    throw Error("the model '{}' is ambiguous: it may be {}", printable(model), join(found, " or "));
  }
  fmt::print("{}\n", found[0]);
  return 0;
}

}  // namespace hone
