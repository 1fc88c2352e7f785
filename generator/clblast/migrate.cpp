#include "generator/clblast/migrate.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "generator/clblast/header_writer.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/fold/naming/device_namer.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

struct OldTable : Header {
  fs::path file;
};
using OldFamilies = std::map<std::string, std::map<Precision, OldTable>>;

std::set<fs::path> header_files(const std::vector<fs::path>& sources) {
  std::set<fs::path> files;
  for (const fs::path& source : sources) {
    if (!fs::is_directory(source)) {
      files.insert(source.lexically_normal());
      continue;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source)) {
      const fs::path extension = entry.path().extension();
      if (extension == ".hpp" || extension == ".h") files.insert(entry.path().lexically_normal());
    }
  }
  return files;
}

OldFamilies read_old_tables(const std::vector<fs::path>& sources, Remarks& remarks) {
  OldFamilies families;
  for (const fs::path& file : header_files(sources)) {
    const std::string text = read_text(file, kMaxHeaderBytes);
    // A family's own header only declares or includes the tables, and is written anew.
    if (text.find("extern const DatabaseEntry") != std::string::npos ||
        text.find("_32.hpp\"") != std::string::npos) {
      continue;
    }
    for (Header& header : parse_headers(text, file.string(), kClblastDialect)) {
      if (header.dialect != &kClblastDialect) {
        throw Error("{} is a header of Hone, which needs no migration", file.string());
      }
      Table& table = header.table;
      // A fork's own family keeps the name of its folder.
      const std::string folder = file.parent_path().filename().string();
      if (is_identifier(folder) && is_name_of_family(table.family, folder)) table.family = folder;
      for (const auto& [key, values] : header.filled_in) {
        remarks.warn("{} {}: {} lacked parameters, and gets {} from the defaults", table.family,
                     number_of(table.precision), describe(key), to_text(values));
      }
      const auto [old, is_new] =
          families[table.family].emplace(table.precision, OldTable{header, file});
      if (!is_new) {
        throw Error("{} and {} both hold {} in precision {}", old->second.file.string(),
                    file.string(), table.family, number_of(table.precision));
      }
    }
  }
  if (families.empty()) throw Error("found no table to migrate");
  return families;
}

std::optional<RowKey> refile(RowKey key, const DeviceNamer& namer, Remarks& remarks) {
  Device& device = key.device;
  device.vendor = short_vendor(device.vendor);
  if (key.level != Level::kDevice) return key;
  if (device.vendor == "AMD" && device.type == "GPU" && device.architecture.empty()) {
    device.architecture = amd_architecture(device.name).value_or("");
  }
  const std::optional<Device> filed = namer.file(device, nullptr, remarks);
  return filed ? std::optional(RowKey{*filed}) : std::nullopt;
}

// There are no timings, so a new group's default is the row that most of its devices have.
void add_architecture_defaults(std::map<RowKey, Configuration>& rows) {
  std::map<RowKey, std::map<Configuration, std::size_t>> votes;
  for (const auto& [key, values] : rows) {
    if (key.level == Level::kDevice && !key.device.architecture.empty()) {
      ++votes[key_at(Level::kArchitecture, key.device)][values];
    }
  }
  for (const auto& [group, counts] : votes) {
    rows.emplace(group, std::ranges::max_element(counts, {}, [](const auto& count) {
                          return count.second;
                        })->first);
  }
}

std::string migrated_text(const OldTable& old, const DeviceNamer& namer, Migration& migration) {
  Header header = new_clblast_header(old.table.family, old.table.precision, old.table_name);
  header.table.parameter_names = old.table.parameter_names;
  std::map<RowKey, Configuration> rows;
  std::vector<Row> in_place;
  for (const Row& row : old.table.rows) {
    const std::optional<RowKey> key = refile(row.key, namer, migration.remarks);
    if (!key) continue;
    const auto [first, is_new] = rows.emplace(*key, row.values);
    if (is_new && *key == row.key && row.repeat == 0) in_place.push_back(row);
    if (first->second != row.values) {
      migration.remarks.warn("{}: {} has two rows in precision {}; kept the first",
                             old.file.string(), describe(*key), number_of(old.table.precision));
    }
  }
  add_architecture_defaults(rows);
  ++migration.tables;
  migration.rows += old.table.rows.size();
  for (const Row& row : in_place) rows.erase(row.key);
  header.table.rows = std::move(in_place);
  std::vector<Row> moved;
  moved.reserve(rows.size());
  for (const auto& [key, values] : rows) moved.push_back({key, values});
  header.comments = old.comments;
  return clblast_header_text(header, moved);
}

}  // namespace

Migration plan_migration(const std::vector<fs::path>& sources, const fs::path& folder) {
  Migration migration;
  const OldFamilies families = read_old_tables(sources, migration.remarks);
  const auto format = clblast_format();
  DeviceNamer namer(*format);
  for (const auto& [family, tables] : families) {
    for (const auto& [precision, old] : tables) {
      for (const Row& row : old.table.rows) {
        if (row.key.level == Level::kDevice) namer.learn(row.key.device);
      }
    }
  }
  for (const auto& [family, tables] : families) {
    std::vector<std::string> missing;
    for (const Precision precision : kPrecisions) {
      const fs::path target = header_path(folder, family, precision);
      const auto old = tables.find(precision);
      if (old == tables.end()) {
        if (!fs::exists(target)) missing.push_back(std::to_string(number_of(precision)));
        continue;
      }
      const std::string text = migrated_text(old->second, namer, migration);
      if (fs::exists(target) && !fs::equivalent(target, old->second.file) &&
          read_text(target, kMaxHeaderBytes) != text) {
        throw Error("{} exists and has other rows; remove it or choose another folder",
                    target.string());
      }
      plan_file(migration.files, target, text);
    }
    plan_clblast_family_files(migration.files, folder, family, tables.begin()->second.table_name);
    if (!missing.empty()) {
      migration.remarks.note(
          "{0}.cpp also includes precision {1}, which the old headers of {0} lack", family,
          join(missing, ", "));
    }
  }
  return migration;
}

}  // namespace hone
