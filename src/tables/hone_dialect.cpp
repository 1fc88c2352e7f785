#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

// Builds the table as a compiler would.
class HoneTableReader {
 public:
  explicit HoneTableReader(const BraceReader& reader) : reader_(reader) {}

  Table read(const BraceItem& value) {
    const auto& fields = reader_.list(
        value, 6, 7, "family, precision, kernel set, parameter names, default and vendors");
    table_.family = reader_.identifier(fields[0]);
    table_.precision = read_precision(reader_, fields[1]);
    table_.kernel_set = reader_.identifier(fields[2]);
    for (const BraceItem& name : reader_.list(fields[3])) {
      table_.parameter_names.push_back(reader_.identifier(name));
    }
    table_.default_values = row({{}, Level::kGlobal}, fields[4]);
    for (const BraceItem& vendor : reader_.list(fields[5])) read_vendor(vendor);
    if (fields.size() == 7) read_details(fields[6]);
    Table flat = flatten(table_);
    sort_parameters(reader_, fields[3], flat);
    return flat;
  }

 private:
  // A string with a zero byte is written with its length.
  const std::string& bytes(const BraceItem& item) const {
    if (item.kind != BraceItem::Kind::kList) return reader_.text(item);
    const auto& parts = reader_.list(item, 2, 2, "a string and its length");
    if (reader_.number(parts[1]) != std::ssize(reader_.text(parts[0]))) {
      reader_.fail(item, "the length is not that of the string");
    }
    return parts[0].text;
  }

  // Whether the list has the mark, which can stand only at `place`.
  bool has_mark(const std::vector<BraceItem>& list, std::size_t place,
                std::string_view mark) const {
    if (list.size() <= place) return false;
    if (list[place].text != mark) reader_.fail(list[place], fmt::format("expected {}", mark));
    return true;
  }

  std::int64_t value(const BraceItem& item) {
    if (item.kind != BraceItem::Kind::kList) return reader_.number(item);
    const auto& parts = reader_.list(item, 1, 2, "a value's spelling");
    const database::Spelled spelled{reader_.text(parts[0]), !has_mark(parts, 1, "kNotText")};
    if (database::detail::spelling_of(table_, spelled) == nullptr) {
      table_.details.spellings.push_back(spelled);
    }
    try {
      configuration_of(table_, {spelled});
    } catch (const Error& error) {
      reader_.fail(item, error.what());
    }
    return spelled;
  }

  database::Values values(const BraceItem& list) {
    database::Values all;
    for (const BraceItem& item : reader_.list(list)) all.push_back(value(item));
    if (all.size() != table_.parameter_names.size()) {
      reader_.fail(list, fmt::format("{} values for {} parameters", all.size(),
                                     table_.parameter_names.size()));
    }
    return all;
  }

  database::Values row(const RowKey& key, const BraceItem& list) {
    if (reader_.list(list).empty() && key.level != Level::kDevice) return {};
    if (!seen_.insert(key).second) reader_.fail(list, describe(key) + " has two rows");
    return values(list);
  }

  void read_vendor(const BraceItem& item) {
    const auto& fields = reader_.list(item, 4, 4, "vendor, type, default and architectures");
    const DeviceIdentity key{bytes(fields[0]), bytes(fields[1]), "", ""};
    database::VendorGroup vendor{key.vendor, key.type, row({key, Level::kVendor}, fields[2]), {}};
    for (const BraceItem& group : reader_.list(fields[3])) {
      vendor.architectures.push_back(architecture(group, key));
    }
    table_.vendors.push_back(std::move(vendor));
  }

  database::ArchitectureGroup architecture(const BraceItem& item, DeviceIdentity key) {
    const auto& fields = reader_.list(item, 3, 3, "architecture, default and devices");
    key.architecture = bytes(fields[0]);
    database::ArchitectureGroup group{
        key.architecture, row({key, Level::kArchitecture}, fields[1]), {}};
    for (const BraceItem& line : reader_.list(fields[2])) {
      const auto& parts = reader_.list(line, 2, 3, "a device's name and values");
      key.name = bytes(parts[0]);
      group.devices.push_back({key.name, row({key}, parts[1]), has_mark(parts, 2, "kPartial")});
    }
    return group;
  }

  database::Device device(const BraceItem& item) const {
    const auto& parts = reader_.list(item, 4, 4, "vendor, type, architecture and name");
    return {bytes(parts[0]), bytes(parts[1]), bytes(parts[2]), bytes(parts[3])};
  }

  Level level(const BraceItem& item) const {
    const auto* found = std::ranges::find(kLevelWords, item.text);
    if (found == std::end(kLevelWords))
      reader_.fail(item, "expected a level such as Level::kDevice");
    return static_cast<Level>(found - kLevelWords);
  }

  void read_requirements(const BraceItem& item) {
    const auto& fields =
        reader_.list(item, 4, 4, "defaults, constraints, work-group and local memory");
    Requirements& needs = table_.details.requirements;
    for (const BraceItem& pair : reader_.list(fields[0])) {
      const auto& parts = reader_.list(pair, 2, 2, "a name and a formula");
      needs.defaults.emplace_back(reader_.text(parts[0]), reader_.text(parts[1]));
    }
    for (const BraceItem& formula : reader_.list(fields[1]))
      needs.constraints.push_back(reader_.text(formula));
    needs.work_group = reader_.text(fields[2]);
    needs.local_memory = reader_.text(fields[3]);
  }

  void read_details(const BraceItem& item) {
    const auto& fields =
        reader_.list(item, 5, 5, "requirements, rows by problem, neighbours, spares and spellings");
    database::Details& details = table_.details;
    read_requirements(fields[0]);
    for (const BraceItem& more : reader_.list(fields[1])) {
      const auto& parts = reader_.list(more, 3, 4, "level, device and rows by problem");
      details.rows.push_back(
          {level(parts[0]), device(parts[1]), {}, has_mark(parts, 3, "kSlight")});
      for (const BraceItem& problem : reader_.list(parts[2])) {
        const auto& sides = reader_.list(problem, 2, 2, "sizes and values");
        details.rows.back().problems.push_back({reader_.text(sides[0]), values(sides[1])});
      }
    }
    for (const BraceItem& neighbour : reader_.list(fields[2])) {
      const auto& parts = reader_.list(neighbour, 2, 2, "an architecture and values");
      details.neighbours.push_back({device(parts[0]), values(parts[1])});
    }
    for (const BraceItem& spare : reader_.list(fields[3])) details.spares.push_back(values(spare));
  }

  const BraceReader& reader_;
  database::Table table_{"", Precision::kSingle, "", {}, {}, {}};
  std::set<RowKey> seen_;
};

Header read_hone_table(const BraceReader& reader, const BraceItem& value) {
  Header header;
  header.table = HoneTableReader(reader).read(value);
  return header;
}

std::optional<FoundRow> find_as_hone(const Table& table, const DeviceIdentity& device,
                                     const database::Request& request) {
  const std::vector<FoundRow> rows = find_rows(nest(table), device, request);
  return rows.empty() ? std::nullopt : std::optional(rows.front());
}

}  // namespace

const Dialect kHoneDialect = {"Hone", false, std::string::npos, read_hone_table, find_as_hone};

}  // namespace hone
