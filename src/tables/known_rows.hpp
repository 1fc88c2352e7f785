#pragma once

#include <filesystem>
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
};

// The rows of a database, read on first use. A family or precision may have none.
class KnownRows {
 public:
  // The tables of src/database. Inline, so that only its callers need to link Hone::database.
  static KnownRows builtin() { return of_tables(database::builtin_tables()); }
  static KnownRows of_tables(const database::Tables& tables);
  // A folder that holds kernels/<family>/...; it need not exist.
  static KnownRows of_tree(const std::filesystem::path& folder,
                           const Dialect& other = kHoneDialect);

  // What the lookup of that database gives the device for these sizes, or without any.
  std::optional<KnownRow> find(const std::string& family, Precision precision,
                               const DeviceIdentity& device, const NamedValues& sizes = {}) const;

  // Distinct rows worth trying on the device: the defaults above it, then other devices' rows,
  // the most similar device first. With sizes, each one's rows for the nearest problems lead.
  std::vector<NamedValues> starting_points(const std::string& family, Precision precision,
                                           const DeviceIdentity& device,
                                           const NamedValues& sizes = {}) const;

 private:
  struct Source;
  std::shared_ptr<Source> source_;
};

}  // namespace hone
