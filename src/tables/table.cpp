#include "tables/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hone {

database::Device as_query(const DeviceIdentity& device) {
  return {device.vendor, device.type, device.architecture, device.name};
}

RowKey key_at(Level level, DeviceIdentity device) {
  if (level >= Level::kArchitecture) device.name.clear();
  if (level >= Level::kVendor) device.architecture.clear();
  if (level == Level::kGlobal) device = {};
  return {std::move(device), level};
}

std::string describe(const RowKey& key) {
  const auto& [vendor, type, architecture, name] = key.device;
  if (key.level == Level::kGlobal) return "global default";
  if (key.level == Level::kDevice) {
    return printable(architecture.empty() ? name : fmt::format("{} ({})", name, architecture));
  }
  if (key.is_for_neighbours()) {
    return printable(fmt::format("{} {} default near {}", vendor, type, architecture));
  }
  return printable(fmt::format("{} {} {}{}default", vendor, type, architecture,
                               architecture.empty() ? "" : " "));
}

namespace {

// Exchanges our codes for those of the lookup, and lists their spellings in the table.
database::Values nested_values(Configuration values, database::Table& table) {
  for (std::int64_t& value : values) {
    const std::optional<database::Spelled> spelled = spelled_value(value);
    if (!spelled) continue;
    value = *spelled;
    if (database::detail::spelling_of(table, value) == nullptr) {
      table.details.spellings.push_back(*spelled);
    }
  }
  return values;
}

void nest_row(const Row& row, database::Table& nested) {
  const DeviceIdentity& device = row.key.device;
  database::Values values = nested_values(row.values, nested);
  if (row.key.is_for_neighbours()) {
    nested.details.neighbours.push_back({as_query(device), std::move(values)});
    return;
  }
  if (row.slight || !row.problems.empty()) {
    database::RowDetails details{row.key.level, as_query(device), {}, row.slight};
    for (const auto& [sizes, its_values] : row.problems) {
      details.problems.push_back({to_text(sizes), nested_values(its_values, nested)});
    }
    nested.details.rows.push_back(std::move(details));
  }
  if (row.key.level == Level::kGlobal) {
    nested.default_values = std::move(values);
    return;
  }
  auto& vendors = nested.vendors;
  if (vendors.empty() || vendors.back().name != device.vendor ||
      vendors.back().type != device.type) {
    vendors.push_back({device.vendor, device.type, {}, {}});
  }
  if (row.key.level == Level::kVendor) {
    vendors.back().default_values = std::move(values);
    return;
  }
  auto& groups = vendors.back().architectures;
  if (groups.empty() || groups.back().name != device.architecture) {
    groups.push_back({device.architecture, {}, {}});
  }
  if (row.key.level == Level::kArchitecture) {
    groups.back().default_values = std::move(values);
  } else {
    groups.back().devices.push_back({device.name, std::move(values), row.partial});
  }
}

DeviceIdentity as_identity(const database::Device& device) {
  return {device.vendor, device.type, device.architecture, device.name};
}

}  // namespace

database::Table nest(const Table& table) {
  std::vector<Row> rows = table.rows;
  std::ranges::stable_sort(rows, {}, &Row::key);
  database::Table nested{
      table.family, table.precision,     table.kernel_set, table.parameter_names, {},
      {},           {table.requirements}};
  for (const Row& row : rows) nest_row(row, nested);
  for (const Configuration& spare : table.spares) {
    nested.details.spares.push_back(nested_values(spare, nested));
  }
  return nested;
}

Configuration configuration_of(const database::Table& table, database::Values values) {
  for (std::int64_t& value : values) {
    if (const database::Spelled* spelled = database::detail::spelling_of(table, value)) {
      value = spelled->is_text ? text_value(spelled->spelling) : parse_value(spelled->spelling);
    }
  }
  return values;
}

Table flatten(const database::Table& table) {
  const database::Details& details = table.details;
  Table flat{table.family, table.precision,     table.kernel_set, table.parameter_names,
             {},           details.requirements};
  std::map<RowKey, std::size_t> places;
  const auto add = [&](Level level, const DeviceIdentity& device, const database::Values& values,
                       bool partial = false) {
    if (values.empty()) return;
    places[{device, level}] = flat.rows.size();
    flat.rows.push_back({{device, level}, configuration_of(table, values), partial});
  };
  add(Level::kGlobal, {}, table.default_values);
  for (const database::VendorGroup& vendor : table.vendors) {
    add(Level::kVendor, {vendor.name, vendor.type, "", ""}, vendor.default_values);
    for (const database::ArchitectureGroup& group : vendor.architectures) {
      add(Level::kArchitecture, {vendor.name, vendor.type, group.name, ""}, group.default_values);
      for (const database::DeviceRow& row : group.devices) {
        add(Level::kDevice, {vendor.name, vendor.type, group.name, row.name}, row.values,
            row.partial);
      }
    }
  }
  for (const database::NeighbourDefault& neighbour : details.neighbours) {
    add(Level::kVendor, as_identity(neighbour.architecture), neighbour.values);
  }
  for (const database::RowDetails& more : details.rows) {
    const auto place = places.find({as_identity(more.device), more.level});
    if (place == places.end()) continue;
    Row& row = flat.rows[place->second];
    row.slight = more.slight;
    for (const database::ProblemRow& problem : more.problems) {
      row.problems[database::detail::sizes_in(problem.sizes)] =
          configuration_of(table, problem.values);
    }
  }
  for (const database::Values& spare : details.spares) {
    flat.spares.push_back(configuration_of(table, spare));
  }
  return flat;
}

void Table::change_values(const std::function<Configuration(const Configuration&)>& change) {
  for (Row& row : rows) {
    row.values = change(row.values);
    for (auto& problem : row.problems) problem.second = change(problem.second);
  }
  for (Configuration& spare : spares) spare = change(spare);
}

Resources Table::demand_of(const Configuration& values, const NamedValues& sizes) const {
  using namespace database::detail;
  database::Table one{family, precision, kernel_set, parameter_names, {}, {}};
  const NamedValues variables =
      with_parameters(one, nested_values(values, one), with_defaults(requirements, sizes));
  return {evaluate(requirements.work_group, variables).value_or(0),
          evaluate(requirements.local_memory, variables).value_or(0)};
}

std::vector<FoundRow> find_rows(const database::Table& table, const DeviceIdentity& device,
                                const database::Request& request) {
  std::vector<FoundRow> rows;
  for (const database::Choice& choice : database::choices(table, as_query(device), request)) {
    rows.push_back(
        {{name_values(table.parameter_names, configuration_of(table, choice.values)), choice.level},
         choice.tuned_for,
         choice.slight});
  }
  return rows;
}

DeviceIdentity loose_identity(const DeviceIdentity& device) {
  return as_identity(database::detail::loosely(as_query(device)));
}

std::optional<std::string> find_device_type(std::string_view text) {
  for (const char* type : {"CPU", "GPU", "accelerator", "default"}) {
    if (lower_case(type) == lower_case(text)) return type;
  }
  return std::nullopt;
}

}  // namespace hone
