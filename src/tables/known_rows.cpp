#include "tables/known_rows.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "family/family_reader.hpp"

namespace hone {
namespace {

std::size_t shared_prefix(const std::string& a, const std::string& b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

// Greater for a row that is more likely to suit the device, which is spelt loosely.
auto likeness(const RowKey& key, const Device& device) {
  const Device other = loose_identity(key.device);
  return std::tuple(other.type == device.type, other.vendor == device.vendor,
                    other.architecture == device.architecture,
                    shared_prefix(other.architecture, device.architecture),
                    shared_prefix(other.name, device.name), other.architecture);
}

}  // namespace

struct KnownRows::Source {
  Reader read;
  std::map<std::pair<std::string, Precision>, std::optional<Header>> headers;
  std::mutex mutex;
};

KnownRows::KnownRows(Reader read) : source_(std::make_shared<Source>()) {
  source_->read = std::move(read);
}

KnownRows KnownRows::of_tables(const database::Tables& tables) {
  return KnownRows([tables](const std::string& family, Precision precision) {
    std::optional<Header> header;
    if (const Table* table = find_table(tables, family, precision))
      (header = Header())->table = *table;
    return header;
  });
}

KnownRows KnownRows::of_tree(const std::filesystem::path& folder, const Dialect& other) {
  return KnownRows([folder, &other](const std::string& family, Precision precision) {
    return read_header(folder, family, precision, other);
  });
}

const Header* KnownRows::header_of(const std::string& family, Precision precision) const {
  const std::lock_guard lock(source_->mutex);
  const std::pair key(family, precision);
  if (!source_->headers.contains(key))
    source_->headers.emplace(key, source_->read(family, precision));
  const std::optional<Header>& header = source_->headers.at(key);
  return header ? &*header : nullptr;
}

Request KnownRows::with_borrowed(const Table& table, const Device& device,
                                 const Request& request) const {
  NamedValues fallbacks;
  Request all = database::with_borrowed(table, device, request, [&](const std::string& lender) {
    if (const Family* family = find_builtin_family(lender)) {
      fallbacks.merge(name_values(family->parameter_names(), family->fallback()));
    }
    const Header* header = header_of(lender, table.precision);
    return header != nullptr ? &header->table : nullptr;
  });
  all.borrowed.merge(fallbacks);
  return all;
}

std::optional<KnownRow> KnownRows::find(const std::string& family, Precision precision,
                                        const Device& device, const Request& request) const {
  const Header* header = header_of(family, precision);
  if (header == nullptr) return std::nullopt;
  const auto match = header->find_row(device, with_borrowed(header->table, device, request));
  if (!match) return std::nullopt;
  return KnownRow{match->parameters, name_of(match->level), !match->tuned_for.empty()};
}

std::vector<NamedValues> KnownRows::starting_points(const std::string& family, Precision precision,
                                                    const Device& device,
                                                    const Request& request) const {
  const Header* header = header_of(family, precision);
  if (header == nullptr) return {};
  const Table& table = header->table;
  std::set<Configuration> seen;
  std::vector<NamedValues> points;
  const auto add = [&](const Configuration& values) {
    if (seen.insert(values).second) points.push_back(name_values(table.parameter_names, values));
  };
  for (const auto& choice : choices(table, device, with_borrowed(table, device, request)))
    add(choice.values);
  const Device loose = loose_identity(device);
  std::multimap<decltype(likeness({}, {})), const Row*, std::greater<>> ranked;
  for (const Row& row : table.rows) ranked.emplace(likeness(row.key, loose), &row);
  for (const auto& [rank, row] : ranked) {
    const auto nearest = std::ranges::min_element(row->problems, {}, [&](const auto& problem) {
      return database::detail::distance(problem.first, request.sizes);
    });
    if (!request.sizes.empty() && nearest != row->problems.end()) add(nearest->second);
    add(row->values);
  }
  return points;
}

}  // namespace hone
