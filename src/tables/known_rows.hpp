#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/values.hpp"
#include "database/database.hpp"
#include "tables/header.hpp"

namespace hone {

struct KnownRow {
  NamedValues parameters;
  std::string level;  // "device", "architecture", "vendor" or "global"
  bool is_by_problem = false;
};

// The rows of a database, read on first use. A family or precision may have none.
class KnownRows {
 public:
  using Reader = std::function<std::optional<Header>(const std::string& family, Precision)>;

  KnownRows() = default;
  explicit KnownRows(Reader read);

  // The tables of src/database. Inline, so that only its callers need to link Hone::database.
  static KnownRows builtin() { return of_tables(database::builtin_tables()); }
  static KnownRows of_tables(const database::Tables& tables);
  // A folder that holds kernels/<family>/...; it need not exist.
  static KnownRows of_tree(const std::filesystem::path& folder,
                           const Dialect& other = kHoneDialect);

  // The request with the parameters that the table borrows, as these rows give them to the device.
  Request with_borrowed(const Table& table, const Device& device, const Request& request) const;

  // What the lookup of that database gives the device.
  std::optional<KnownRow> find(const std::string& family, Precision precision, const Device& device,
                               const Request& request = {}) const;

  // Distinct rows worth trying on the device: the lookup's choices, and then the other rows, the
  // most similar device's first. With sizes, each one's row for the nearest problem leads.
  std::vector<NamedValues> starting_points(const std::string& family, Precision precision,
                                           const Device& device, const Request& request = {}) const;

 private:
  const Header* header_of(const std::string& family, Precision precision) const;

  struct Source;
  std::shared_ptr<Source> source_;
};

}  // namespace hone
