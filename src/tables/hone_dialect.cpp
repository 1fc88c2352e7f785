#include <fmt/core.h>

#include <set>

#include "tables/header.hpp"

namespace hone {
namespace {

class HoneTableReader {
 public:
  explicit HoneTableReader(const BraceReader& reader) : reader_(reader) {}

  Table read(const BraceItem& value) {
    const auto& fields = reader_.list(
        value, 6, 6, "family, precision, kernel set, parameter names, default and vendors");
    table_.family = reader_.identifier(fields[0]);
    table_.precision = read_precision(reader_, fields[1]);
    table_.kernel_set = reader_.identifier(fields[2]);
    for (const BraceItem& name : reader_.list(fields[3])) {
      table_.parameter_names.push_back(reader_.identifier(name));
    }
    add({{}, Level::kGlobal}, fields[4]);
    for (const BraceItem& vendor : reader_.list(fields[5])) read_vendor(vendor);
    sort_parameters(reader_, fields[3], table_);
    return std::move(table_);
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

  void add(const RowKey& key, const BraceItem& list, bool partial = false) {
    Configuration values = reader_.numbers(list);
    if (values.empty() && key.level != Level::kDevice) return;
    if (values.size() != table_.parameter_names.size()) {
      reader_.fail(list, fmt::format("{} values for {} parameters", values.size(),
                                     table_.parameter_names.size()));
    }
    if (!seen_.insert(key).second) reader_.fail(list, describe(key) + " has two rows");
    table_.rows.push_back({key, std::move(values), partial});
  }

  void read_vendor(const BraceItem& item) {
    const auto& fields = reader_.list(item, 4, 4, "vendor, type, default and architectures");
    const DeviceIdentity vendor{bytes(fields[0]), bytes(fields[1]), "", ""};
    add({vendor, Level::kVendor}, fields[2]);
    for (const BraceItem& group : reader_.list(fields[3])) read_architecture(group, vendor);
  }

  void read_architecture(const BraceItem& item, DeviceIdentity device) {
    const auto& fields = reader_.list(item, 3, 3, "architecture, default and devices");
    device.architecture = bytes(fields[0]);
    add({device, Level::kArchitecture}, fields[1]);
    for (const BraceItem& row : reader_.list(fields[2])) {
      const auto& parts = reader_.list(row, 2, 3, "a device's name and values");
      const bool partial = parts.size() == 3;
      if (partial && parts[2].text != "kPartial") reader_.fail(parts[2], "expected kPartial");
      device.name = bytes(parts[0]);
      add({device, Level::kDevice}, parts[1], partial);
    }
  }

  const BraceReader& reader_;
  Table table_;
  std::set<RowKey> seen_;
};

Header read_hone_table(const BraceReader& reader, const BraceItem& value) {
  Header header;
  header.table = HoneTableReader(reader).read(value);
  return header;
}

std::optional<database::Match> find_as_hone(const Table& table, const DeviceIdentity& device) {
  return database::lookup(nest(table), as_query(device));
}

}  // namespace

const Dialect kHoneDialect = {"Hone", false, std::string::npos, read_hone_table, find_as_hone};

}  // namespace hone
