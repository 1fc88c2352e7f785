// The search through generated tables, in C++17. hone-db copies this file and those that it
// includes into other trees. Include guards let a program see both a copy and the original.
#ifndef HONE_DATABASE_LOOKUP_HPP
#define HONE_DATABASE_LOOKUP_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lookup_device.hpp"
#include "lookup_problem.hpp"
#include "lookup_table.hpp"

namespace hone::database {
inline namespace v3 {

struct Match {
  std::map<std::string, std::int64_t> parameters;  // whole numbers, and booleans as 0 or 1
  Level level;
};

// The answer to a Request.
struct Choice : Match {
  std::map<std::string, std::string> texts;  // every parameter, as it follows #define NAME
  Values values;                             // as the table holds them
  Sizes tuned_for;                           // empty for an overall row
  bool slight = false;
};

inline const char* name_of(Level level) {
  constexpr const char* kNames[] = {"device", "architecture", "vendor", "global"};
  return kNames[static_cast<int>(level)];
}

namespace detail {

// An overall row that may serve the device, and where it is filed.
struct Source {
  const Values* values = nullptr;
  Level level = Level::kGlobal;
  Device key;
  double differences = 0;
};

// The best source at each step of the search: the one with the fewest differences, then the first.
struct Sources {
  Source device, architecture, neighbour, vendor, global;
};

inline void offer(Source& best, Source other) {
  if (other.values->empty() || (best.values && best.differences <= other.differences)) return;
  best = std::move(other);
}

inline void offer_rows(const VendorGroup& vendor, const Device& device, Sources& best) {
  constexpr double kArchitectureUnknown = 4;  // more than all differences in spelling
  const Device wanted = loosely(device);
  const Device filed = loosely({vendor.name, vendor.type, "", ""});
  if (filed.vendor != wanted.vendor || filed.type != wanted.type) return;
  const int vendor_differs = vendor.name != device.vendor || vendor.type != device.type;
  const auto source = [&](const Values& values, Level level, const std::string& architecture,
                          const std::string& name, double differences) {
    return Source{&values, level, {vendor.name, vendor.type, architecture, name}, differences};
  };
  offer(best.vendor, source(vendor.default_values, Level::kVendor, "", "", vendor_differs));

  std::map<std::string, Source> namesakes;  // by architecture, if the device tells none
  for (const ArchitectureGroup& group : vendor.architectures) {
    const std::string architecture = loosely({"", "", group.name, ""}).architecture;
    const bool is_same = architecture == wanted.architecture;
    const int differences = vendor_differs + (group.name != device.architecture);
    Source above = source(group.default_values, Level::kArchitecture, group.name, "", differences);
    if (is_same) {
      offer(best.architecture, above);
    } else if (const auto apart = generations_apart(group.name, device.architecture)) {
      above.differences = *apart;
      offer(best.neighbour, above);
    }
    if (!is_same && !architecture.empty() && !wanted.architecture.empty()) continue;
    for (const DeviceRow& row : group.devices) {
      if (loosely({vendor.name, "", "", row.name}).name != wanted.name) continue;
      const bool is_exact = row.name == device.name;
      Source own = source(row.values, Level::kDevice, group.name, row.name, kArchitectureUnknown);
      if (is_same || architecture.empty()) {
        own.differences = differences + !is_exact + (is_same ? 0 : kArchitectureUnknown);
        offer(best.device, own);
      } else if (namesakes.count(architecture) == 0 || is_exact) {
        namesakes[architecture] = own;
      }
    }
  }
  // Several chips can share a name, and then it says nothing.
  if (namesakes.size() == 1) offer(best.device, namesakes.begin()->second);
}

inline bool is_same(const Device& a, const Device& b) {
  return a.vendor == b.vendor && a.type == b.type && a.architecture == b.architecture &&
         a.name == b.name;
}

// Collects the distinct rows that suit a request.
class Choices {
 public:
  Choices(const Table& table, const Request& request, std::size_t most)
      : table_(table),
        request_(request),
        most_(most),
        sizes_(with_defaults(table.details.requirements, request.sizes)) {}

  void add(const Values& values, Level level, Sizes tuned_for = {}, bool slight = false) {
    const auto has_values = [&](const Choice& other) { return other.values == values; };
    if (values.empty() || found.size() == most_ ||
        std::any_of(found.begin(), found.end(), has_values) ||
        !suits(table_, values, request_, sizes_)) {
      return;
    }
    Choice choice{
        {with_parameters(table_, values, {}), level}, {}, values, std::move(tuned_for), slight};
    for (std::size_t i = 0; i < table_.parameter_names.size(); ++i) {
      const std::string& name = table_.parameter_names[i];
      const Spelled* spelled = spelling_of(table_, values[i]);
      choice.texts[name] = spelled != nullptr ? spelled->spelling : std::to_string(values[i]);
      if (spelled != nullptr && spelled->is_text) choice.parameters.erase(name);
    }
    found.push_back(std::move(choice));
  }

  // Its rows by problem, the most similar first, and its overall row. Without sizes that is first.
  void add(const Source& source, Level level) {
    if (source.values == nullptr || found.size() == most_) return;
    bool slight = false;
    std::multimap<double, const ProblemRow*> problems;
    for (const RowDetails& details : table_.details.rows) {
      if (details.level != source.level || !is_same(details.device, source.key)) continue;
      slight = details.slight;
      for (const ProblemRow& row : details.problems) {
        problems.emplace(distance(sizes_in(row.sizes), sizes_), &row);
      }
    }
    if (request_.sizes.empty()) add(*source.values, level, {}, slight);
    for (const auto& [away, row] : problems) add(row->values, level, sizes_in(row->sizes), slight);
    add(*source.values, level, {}, slight);
  }

  void add_every_row() {
    for (const VendorGroup& vendor : table_.vendors) {
      add(vendor.default_values, Level::kGlobal);
      for (const ArchitectureGroup& group : vendor.architectures) {
        add(group.default_values, Level::kGlobal);
        for (const DeviceRow& row : group.devices) add(row.values, Level::kGlobal);
      }
    }
    for (const RowDetails& details : table_.details.rows) {
      for (const ProblemRow& row : details.problems) {
        add(row.values, Level::kGlobal, sizes_in(row.sizes));
      }
    }
  }

  std::vector<Choice> found;

 private:
  const Table& table_;
  const Request& request_;
  std::size_t most_;
  Sizes sizes_;
};

}  // namespace detail

// The distinct rows that meet the sizes' constraints and fit the limits, in the order to try them:
// the device's own, then the defaults of its architecture, of the nearest one if that is unknown,
// of its vendor and type, and of all. Failing those, any row of the table that will do.
inline std::vector<Choice> choices(const Table& table, const Device& device,
                                   const Request& request = {}, std::size_t most = SIZE_MAX) {
  detail::Sources best;
  detail::offer(best.global, {&table.default_values, Level::kGlobal, {}, 0});
  for (const VendorGroup& vendor : table.vendors) detail::offer_rows(vendor, device, best);
  for (const NeighbourDefault& neighbour : table.details.neighbours) {
    if (detail::is_same(neighbour.architecture, best.neighbour.key)) {
      best.neighbour.values = &neighbour.values;
    }
  }
  // An architecture's rows by problem may be too large for its neighbours, unlike the vendor's.
  best.neighbour.level = Level::kVendor;
  best.neighbour.key.architecture.clear();
  detail::Choices rows(table, request, most);
  rows.add(best.device, Level::kDevice);
  rows.add(best.architecture, Level::kArchitecture);
  if (best.architecture.values == nullptr) rows.add(best.neighbour, Level::kVendor);
  rows.add(best.vendor, Level::kVendor);
  rows.add(best.global, Level::kGlobal);
  for (const Values& spare : table.details.spares) rows.add(spare, Level::kGlobal);
  if (rows.found.empty() && best.global.values != nullptr) rows.add_every_row();
  return std::move(rows.found);
}

// The first of the choices.
inline std::optional<Choice> lookup(const Table& table, const Device& device,
                                    const Request& request) {
  std::vector<Choice> all = choices(table, device, request, 1);
  return all.empty() ? std::nullopt : std::optional(std::move(all.front()));
}

inline std::optional<Match> lookup(const Table& table, const Device& device) {
  return lookup(table, device, Request());
}

// Null if there is none of that family and precision.
inline const Table* find_table(const Tables& tables, std::string_view family, Precision precision) {
  for (const Table* table : tables) {
    if (table->family == family && table->precision == precision) return table;
  }
  return nullptr;
}

inline std::optional<Choice> lookup(const Tables& tables, std::string_view family,
                                    Precision precision, const Device& device,
                                    const Request& request) {
  const Table* table = find_table(tables, family, precision);
  return table != nullptr ? lookup(*table, device, request) : std::nullopt;
}

inline std::optional<Match> lookup(const Tables& tables, std::string_view family,
                                   Precision precision, const Device& device) {
  return lookup(tables, family, precision, device, Request());
}

}  // namespace v3
}  // namespace hone::database

#endif
