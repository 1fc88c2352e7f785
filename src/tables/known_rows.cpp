#include "tables/known_rows.hpp"

#include <algorithm>
#include <functional>
#include <mutex>
#include <set>
#include <tuple>

namespace hone {
namespace {

std::size_t shared_prefix(const std::string& a, const std::string& b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

// Greater for a row that is more likely to suit the device, which is spelt loosely.
auto likeness(const RowKey& key, const DeviceIdentity& device) {
  const DeviceIdentity other = loose_identity(key.device);
  const bool is_above = key.level != Level::kDevice && key_at(key.level, device).device == other;
  return std::tuple(is_above, is_above ? -static_cast<int>(key.level) : 0,
                    other.type == device.type, other.vendor == device.vendor,
                    other.architecture == device.architecture,
                    shared_prefix(other.architecture, device.architecture),
                    shared_prefix(other.name, device.name), other.architecture);
}

}  // namespace

struct KnownRows::Source {
  std::function<std::optional<Header>(const std::string&, Precision)> read;
  std::map<std::pair<std::string, Precision>, std::optional<Header>> headers;
  std::mutex mutex;

  const std::optional<Header>& get(const std::string& family, Precision precision) {
    const std::lock_guard lock(mutex);
    const auto known = headers.find({family, precision});
    if (known != headers.end()) return known->second;
    return headers.emplace(std::pair(family, precision), read(family, precision)).first->second;
  }
};

KnownRows KnownRows::of_tables(const database::Tables& tables) {
  KnownRows rows;
  rows.source_ = std::make_shared<Source>();
  rows.source_->read = [tables](const std::string& family, Precision precision) {
    std::optional<Header> header;
    for (const database::Table* table : tables) {
      if (table->family == family && table->precision == precision) {
        header = Header();
        header->table = flatten(*table);
      }
    }
    return header;
  };
  return rows;
}

KnownRows KnownRows::of_tree(const std::filesystem::path& folder, const Dialect& other) {
  KnownRows rows;
  rows.source_ = std::make_shared<Source>();
  rows.source_->read = [folder, &other](const std::string& family, Precision precision) {
    return read_header(folder, family, precision, other);
  };
  return rows;
}

std::optional<KnownRow> KnownRows::find(const std::string& family, Precision precision,
                                        const DeviceIdentity& device,
                                        const NamedValues& sizes) const {
  const std::optional<Header>& header = source_->get(family, precision);
  const auto match = header ? header->find_row(device, {sizes}) : std::nullopt;
  if (!match) return std::nullopt;
  return KnownRow{match->parameters, name_of(match->level)};
}

std::vector<NamedValues> KnownRows::starting_points(const std::string& family, Precision precision,
                                                    const DeviceIdentity& device,
                                                    const NamedValues& sizes) const {
  const std::optional<Header>& header = source_->get(family, precision);
  if (!header) return {};
  const DeviceIdentity loose = loose_identity(device);
  std::multimap<decltype(likeness({}, {})), const Row*, std::greater<>> ranked;
  for (const Row& row : header->table.rows) ranked.emplace(likeness(row.key, loose), &row);
  std::set<Configuration> seen;
  std::vector<NamedValues> points;
  const auto add = [&](const Configuration& values) {
    if (seen.insert(values).second)
      points.push_back(name_values(header->table.parameter_names, values));
  };
  constexpr std::size_t kProblemsOfEach = 3;
  for (const auto& [rank, row] : ranked) {
    std::multimap<double, const Configuration*> nearest;
    for (const auto& [problem, values] : row->problems) {
      nearest.emplace(database::detail::distance(problem, sizes), &values);
    }
    const std::size_t count = sizes.empty() ? 0 : std::min(nearest.size(), kProblemsOfEach);
    for (std::size_t i = 0; i < count; ++i) add(*nearest.extract(nearest.begin()).mapped());
    add(row->values);
  }
  return points;
}

}  // namespace hone
