#include "generator/commands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "generator/architecture.hpp"
#include "generator/migrate.hpp"
#include "generator/summary.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDefaultResults = "results";

void parse_added_parameter(const std::string& text, std::map<std::string, NamedValues>& added) {
  const std::vector<std::string> parts = split(text, ':');
  for (const std::string& pair : split(parts.back(), ',')) {
    const std::vector<std::string> sides = split(pair, '=');
    const auto value = parse_integer(sides.back());
    if (parts.size() != 2 || sides.size() != 2 || !is_identifier(sides[0]) || !value) {
      throw UsageError("--add-parameter takes FAMILY:NAME=VALUE, not '{}'", printable(text));
    }
    added[parts[0]][sides[0]] = *value;
  }
}

GenerateOptions options_from(const GenerateArguments& arguments) {
  GenerateOptions options;
  options.is_clblast = !arguments.clblast.empty();
  options.folder =
      options.is_clblast ? clblast_database_folder(arguments.clblast) : fs::path(arguments.out);
  options.name_space = arguments.name_space;
  options.compat = arguments.compat;
  options.accept_partial = arguments.accept_partial;
  options.mix_kernel_sets = arguments.mix_kernel_sets;
  options.remove_devices = arguments.remove_devices;
  for (const std::string& text : arguments.added_parameters) {
    parse_added_parameter(text, options.added_parameters);
  }
  for (const std::string& file : arguments.specs) options.descriptions.push_back(read_family(file));
  return options;
}

std::string files_text(std::size_t count) {
  return fmt::format("{} file{}", count, count == 1 ? "" : "s");
}

Header header_to_search(const fs::path& folder, const std::string& family, Precision precision) {
  const std::vector<std::string> families = families_in(folder);
  if (families.empty()) throw Error("{} has no tables", folder.string());
  if (std::ranges::count(families, family) == 0) {
    throw Error("{}: {}", folder.string(), unknown_name("family", family, families));
  }
  if (auto header = read_header(folder, family, precision)) return std::move(*header);
  std::vector<std::string> others;
  for (const Precision other : kPrecisions) {
    if (fs::exists(header_path(folder, family, other)))
      others.push_back(std::to_string(number_of(other)));
  }
  throw Error("{} has {} only in precision {}", folder.string(), family, join(others, ", "));
}

void point_out_near_match(const Table& table, const DeviceIdentity& device, Remarks& remarks) {
  const DeviceIdentity wanted = loose_identity(device);
  for (const Row& row : table.rows) {
    DeviceIdentity loose = loose_identity(row.key.device);
    if (wanted.architecture.empty()) loose.architecture.clear();
    if (row.key.level == Level::kDevice && loose == wanted) {
      remarks.note("{} is a near match, but CLBlast's lookup is exact", describe(row.key));
    }
  }
}

}  // namespace

void print_remarks(const Remarks& remarks) {
  for (const std::string& note : remarks.notes) fmt::print(stderr, "note: {}\n", note);
  for (const std::string& warning : remarks.warnings) fmt::print(stderr, "warning: {}\n", warning);
}

Plan plan_for(const GenerateArguments& arguments) {
  const GenerateOptions options = options_from(arguments);
  std::vector<fs::path> paths(arguments.results.begin(), arguments.results.end());
  const bool has_other_work = !arguments.database.empty() || !arguments.remove_devices.empty() ||
                              !arguments.added_parameters.empty() || arguments.name_space;
  if (paths.empty() && (fs::exists(kDefaultResults) || !has_other_work)) {
    paths.emplace_back(kDefaultResults);
  }
  std::optional<fs::path> database;
  if (!arguments.database.empty()) database = arguments.database;
  Inputs inputs = load_inputs(paths, database);
  // The results of another kernel set are no reason to refuse upkeep that did not ask for them.
  if (arguments.results.empty() && has_other_work && options.is_clblast &&
      !options.mix_kernel_sets) {
    std::erase_if(inputs.runs, [](const Run& run) { return run.kernel_set != kClblastSet; });
  }
  return plan_generation(inputs, options);
}

int generate_command(const GenerateArguments& arguments) {
  const Plan plan = plan_for(arguments);
  print_remarks(plan.remarks);
  const std::string folder = plan.folder.string();
  if (plan.files.empty()) {
    fmt::print("{} is up to date with {} result{}.\n", folder, plan.results,
               plan.results == 1 ? "" : "s");
    return 0;
  }
  if (!arguments.check) {
    apply(plan);
    fmt::print("{}Changed {} in {}.\n", summarise(plan), files_text(plan.files.size()), folder);
    return 0;
  }
  for (const FileChange& change : plan.files) fmt::print("{}\n", difference(change));
  fmt::print("{}{} is stale: without --check, this would change {}.\n", summarise(plan), folder,
             files_text(plan.files.size()));
  return kExitFailed;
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
  const Header header = header_to_search(folder, arguments.family, precision);
  if (header.dialect == Dialect::kClblast) device.vendor = short_vendor(device.vendor);
  const auto match = find_row(header.table, header.dialect, device);
  if (!match) throw Error("the table has no row for this device, and no global default");
  if (header.dialect == Dialect::kClblast && match->level != Level::kDevice) {
    Remarks remarks;
    point_out_near_match(header.table, device, remarks);
    print_remarks(remarks);
  }
  if (arguments.json) {
    const Json json =
        Json::object({{"parameters", match->parameters}, {"level", name_of(match->level)}});
    fmt::print("{}\n", json.line());
  } else {
    fmt::print("{}\nlevel: {}\n", to_text(match->parameters), name_of(match->level));
  }
  return 0;
}

int migrate_command(const std::vector<std::string>& headers, const std::string& out) {
  const Migration migration = plan_migration({headers.begin(), headers.end()}, out);
  print_remarks(migration.remarks);
  apply_changes(out, migration.files);
  fmt::print("Read {} rows in {} table{}. Changed {} in {}.\n", migration.rows, migration.tables,
             migration.tables == 1 ? "" : "s", files_text(migration.files.size()), out);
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
