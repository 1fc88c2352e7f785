#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "clblast/dialect.hpp"
#include "family/family_reader.hpp"
#include "generator/commands/commands.hpp"
#include "generator/review/repository_check.hpp"
#include "tables/run_files.hpp"

namespace hone {
namespace {

// A tree on disk, or without a folder the built-in one.
struct SearchedTree {
  std::filesystem::path folder;

  std::optional<Header> read(const std::string& family, Precision precision) const {
    if (!folder.empty()) return read_header(folder, family, precision, kClblastDialect);
    const auto file = embedded_database().find(header_path("", family, precision).generic_string());
    if (file == embedded_database().end()) return std::nullopt;
    return parse_header(file->second, folder, family, precision);
  }

  [[noreturn]] void refuse(const std::string& family) const {
    const std::string name = folder.empty() ? "the built-in database" : folder.string();
    std::vector<std::string> families =
        folder.empty() ? builtin_choices()["family"] : families_in(folder);
    if (families.empty()) throw Error("{} has no tables", name);
    std::vector<std::string> others;
    for (const Precision other : kPrecisions) {
      if (is_identifier(family) && read(family, other))
        others.push_back(std::to_string(number_of(other)));
    }
    std::erase(families, family);
    if (others.empty()) throw Error("{}: {}", name, unknown_name("family", family, families));
    throw Error("{} has {} only in precision {}", name, family, join(others, ", "));
  }
};

NamedValues parse_sizes(const std::vector<std::string>& texts, const Table& table) {
  std::vector<std::string> known = table.requirements.formulas().scope.variables;
  known.resize(table.requirements.formulas().sizes.size());
  NamedValues sizes = parse_assignments(join(texts, ","), kFirstCode - 1);
  for (const auto& size : sizes) {
    if (!known.empty() && std::ranges::count(known, size.first) == 0)
      throw UsageError("--size: {}", unknown_name("size", size.first, known));
  }
  return sizes;
}

void print_rows(const std::vector<FoundRow>& rows, const LookupArguments& arguments) {
  const auto json_of = [](const FoundRow& row) {
    Json json = Json::object({{"parameters", row.parameters}, {"level", name_of(row.level)}});
    if (!row.tuned_for.empty()) json.set("tuned_for", row.tuned_for);
    return json;
  };
  Json list = Json::list();
  std::vector<std::string> texts;
  for (const FoundRow& row : rows) {
    list.add(json_of(row));
    texts.push_back(fmt::format("{}\nlevel: {}\n", to_text(row.parameters), name_of(row.level)));
    if (!row.tuned_for.empty())
      texts.back() += "tuned for: " + printable(to_text(row.tuned_for)) + '\n';
  }
  Json json = json_of(rows[0]);
  if (arguments.choices) json.set("choices", list);
  fmt::print("{}", arguments.json ? json.line() + '\n' : join(texts, "\n"));
}

// For a device that got no row of its own.
void point_out_near_match(const Header& header, const Device& device, Remarks& remarks) {
  const std::string wanted = loose_identity(device).name;
  std::map<std::string, RowKey> tuned;
  std::vector<std::string> names;
  for (const Row& row : header.table.rows) {
    if (row.key.level == Level::kDevice)
      tuned.emplace(names.emplace_back(loose_identity(row.key.device).name), row.key);
  }
  // The first name that starts with the wanted one, or else one that is spelt almost alike.
  auto near = tuned.lower_bound(wanted);
  if (near == tuned.end() || wanted.empty() || !near->first.starts_with(wanted)) {
    near = tuned.find(nearest_name(wanted, names).value_or(wanted));
  }
  if (near == tuned.end()) return;
  const Device& other = near->second.device;
  if (header.find_row(device).value_or(FoundRow{{{}, Level::kGlobal}}).level == Level::kDevice ||
      other == device)
    return;
  remarks.note("the {} {} {} is a near match, but {}", printable(other.vendor),
               printable(other.type), describe(near->second),
               header.dialect->is_exact ? fmt::format("{}'s lookup is exact", header.dialect->name)
                                        : "its row is not for this device");
}

}  // namespace

int lookup_command(const LookupArguments& arguments) {
  const Precision precision = parse_precision(arguments.precision);
  Device device = arguments.device;
  const auto type = find_device_type(device.type);
  if (!type) {
    throw UsageError("{}",
                     unknown_name("type", device.type, {"CPU", "GPU", "accelerator", "default"}));
  }
  device.type = *type;
  SearchedTree tree{arguments.tree};
  if (!arguments.clblast.empty()) tree.folder = clblast_database_folder(arguments.clblast);
  if (tree.folder.empty() && !families_in(kDatabaseFolder).empty()) tree.folder = kDatabaseFolder;

  Remarks remarks;
  const auto found =
      is_identifier(arguments.family) ? tree.read(arguments.family, precision) : std::nullopt;
  Header header = found.value_or(Header());
  Table& table = header.table;
  table.family = arguments.family;
  table.precision = precision;
  if (header.dialect != &kHoneDialect) require_as_built_in(table);
  if (!arguments.results.empty()) add_results(table, arguments.results, remarks);
  print_remarks(std::exchange(remarks, {}));
  if (!found && table.rows.empty()) tree.refuse(arguments.family);

  const KnownRows lenders(
      [&](const std::string& family, Precision its) { return tree.read(family, its); });
  Request request = arguments.request;
  request.sizes = parse_sizes(arguments.sizes, table);
  request = lenders.with_borrowed(table, device, request);
  const std::vector<FoundRow> rows =
      header.find_rows(device, request, arguments.choices.value_or(1));
  if (rows.empty() && std::ranges::count(table.rows, RowKey{{}, Level::kGlobal}, &Row::key) == 0 &&
      !header.find_row(device)) {
    throw Error("the table has no row for this device, and no global default");
  }
  if (rows.empty())
    throw Error("no row of {} meets these sizes and limits on this device", arguments.family);
  if (rows[0].level != Level::kDevice) point_out_near_match(header, device, remarks);
  if ((request.max_work_group || request.local_memory) && table.requirements.lines().empty()) {
    remarks.warn(
        "the table does not say what its rows need, so no limit was applied; generate it with "
        "--spec");
  }
  if (rows[0].slight)
    remarks.note("the row is from a slight run, at a toy size or of a few evaluations");
  print_remarks(remarks);
  print_rows(rows, arguments);
  return 0;
}

}  // namespace hone
