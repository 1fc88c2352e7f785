#include "generator/commands/commands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/export.hpp"
#include "generator/clblast/migrate.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/fold/naming/architecture.hpp"
#include "generator/fold/summary.hpp"
#include "inputs/inputs.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultResults = "results";

void parse_added_parameter(const std::string& text, std::map<std::string, NamedValues>& added) {
  const std::vector<std::string> parts = split(text, ':');
  for (const std::string& pair : split(parts.back(), ',')) {
    const std::vector<std::string> sides = split(pair, '=');
    if (parts.size() != 2 || sides.size() != 2 || !is_identifier(sides[0]) || sides[1].empty()) {
      throw UsageError("--add-parameter takes FAMILY:NAME=VALUE, not '{}'", printable(text));
    }
    added[parts[0]][sides[0]] = parse_value(sides[1]);
  }
}

GenerateOptions options_from(const GenerateArguments& arguments) {
  GenerateOptions options = arguments.clblast.empty()
                                ? tree_options(arguments.out, arguments.compat)
                                : checkout_options(arguments.clblast, arguments.compat);
  options.name_space = arguments.name_space;
  options.accept_partial = arguments.accept_partial;
  options.mix_kernel_sets = arguments.mix_kernel_sets;
  options.advice_on_kernel_sets = advice_on_kernel_sets(arguments.clblast);
  if (arguments.gemm_only) options.barred = Barred::kUnwaivableHazards;
  options.remove_devices = arguments.remove_devices;
  for (const std::string& text : arguments.added_parameters) {
    parse_added_parameter(text, options.added_parameters);
  }
  for (const std::string& file : arguments.specs) options.descriptions.push_back(read_family(file));
  return options;
}

Header header_to_search(const fs::path& folder, const std::string& family, Precision precision) {
  const std::vector<std::string> families = families_in(folder);
  if (families.empty()) throw Error("{} has no tables", folder.string());
  if (std::ranges::count(families, family) == 0) {
    throw Error("{}: {}", folder.string(), unknown_name("family", family, families));
  }
  if (auto header = read_header(folder, family, precision, kClblastDialect))
    return std::move(*header);
  std::vector<std::string> others;
  for (const Precision other : kPrecisions) {
    if (fs::exists(header_path(folder, family, other)))
      others.push_back(std::to_string(number_of(other)));
  }
  throw Error("{} has {} only in precision {}", folder.string(), family, join(others, ", "));
}

NamedValues parse_sizes(const std::vector<std::string>& texts, const Table& table) {
  std::vector<std::string> known;
  known.reserve(table.requirements.defaults.size());
  for (const auto& size : table.requirements.defaults) known.push_back(size.first);
  std::erase_if(known, [](const std::string& name) {
    return name == "element_bytes" || name == "is_complex" || name == "step";
  });
  NamedValues sizes;
  for (const std::string& text : texts) {
    for (const std::string& pair : split(text, ',')) {
      const std::vector<std::string> sides = split(pair, '=');
      const std::string name(trim(sides[0]));
      const std::int64_t value = parse_integer(trim(sides.back())).value_or(-1);
      if (sides.size() != 2 || !is_identifier(name) || value < 0) {
        throw UsageError("--size takes NAME=NUMBER, such as m=4096,n=16, not '{}'",
                         printable(pair));
      }
      if (!known.empty() && std::ranges::count(known, name) == 0) {
        throw UsageError("--size: {}", unknown_name("size", name, known));
      }
      if (!sizes.emplace(name, value).second) throw UsageError("--size: {} is given twice", name);
    }
  }
  return sizes;
}

// For a table that does not say what its rows require, such as one of an earlier release.
void add_builtin_requirements(Table& table) {
  const Family* family = find_builtin_family(table.family);
  if (table.requirements != Requirements() || family == nullptr ||
      !family->kernel_sets.contains(table.kernel_set) ||
      family->parameter_names() != table.parameter_names) {
    return;
  }
  table.requirements = requirements_of(*family, table.kernel_set, table.precision);
  table.spares.push_back(family->fallback());
}

void print_row(const FoundRow& row, bool as_json) {
  if (as_json) {
    Json json = Json::object({{"parameters", row.parameters}, {"level", name_of(row.level)}});
    if (!row.tuned_for.empty()) json.set("tuned_for", row.tuned_for);
    return fmt::print("{}\n", json.line());
  }
  fmt::print("{}\nlevel: {}\n", to_text(row.parameters), name_of(row.level));
  if (!row.tuned_for.empty()) fmt::print("tuned for: {}\n", printable(to_text(row.tuned_for)));
}

void point_out_near_match(const Header& header, const DeviceIdentity& device, Remarks& remarks) {
  const DeviceIdentity wanted = loose_identity(device);
  for (const Row& row : header.table.rows) {
    DeviceIdentity loose = loose_identity(row.key.device);
    if (wanted.architecture.empty()) loose.architecture.clear();
    if (row.key.level == Level::kDevice && loose == wanted) {
      remarks.note("{} is a near match, but {}'s lookup is exact", describe(row.key),
                   header.dialect->name);
    }
  }
}

}  // namespace

int generate_command(const GenerateArguments& arguments) {
  const GenerateOptions options = options_from(arguments);
  std::vector<fs::path> paths(arguments.results.begin(), arguments.results.end());
  const bool has_other_work = !arguments.database.empty() || !arguments.remove_devices.empty() ||
                              !arguments.added_parameters.empty() || arguments.name_space;
  if (paths.empty() && (fs::exists(kDefaultResults) || !has_other_work)) {
    paths.emplace_back(kDefaultResults);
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

int lookup_command(const LookupArguments& arguments) {
  const Precision precision = parse_precision(arguments.precision);
  DeviceIdentity device = arguments.device;
  const auto type = find_device_type(device.type);
  if (!type) {
    throw UsageError("{}",
                     unknown_name("type", device.type, {"CPU", "GPU", "accelerator", "default"}));
  }
  device.type = *type;
  const fs::path folder = arguments.clblast.empty() ? fs::path(arguments.tree)
                                                    : clblast_database_folder(arguments.clblast);
  Header header = header_to_search(folder, arguments.family, precision);
  if (!header.find_row(device))
    throw Error("the table has no row for this device, and no global default");
  add_builtin_requirements(header.table);
  const database::Request request{parse_sizes(arguments.sizes, header.table),
                                  arguments.max_work_group, arguments.local_memory};
  const std::optional<FoundRow> row = header.find_row(device, request);
  if (!row) throw Error("no row of {} meets these sizes and limits", arguments.family);
  Remarks remarks;
  if (header.dialect->is_exact && row->level != Level::kDevice)
    point_out_near_match(header, device, remarks);
  if ((request.max_work_group || request.local_memory) &&
      header.table.requirements == Requirements()) {
    remarks.warn(
        "the table does not say what its rows need, so no limit was applied; generate it with "
        "--spec");
  }
  if (row->slight)
    remarks.note("the row is from a slight run, at a toy size or of a few evaluations");
  print_remarks(remarks);
  print_row(*row, arguments.json);
  return 0;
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
