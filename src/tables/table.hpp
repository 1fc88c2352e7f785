#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/values.hpp"
#include "database/lookup.hpp"
#include "results/requirements.hpp"

// What both programs do with the lookup's tables, whichever dialect their headers are in.
namespace hone {

using database::Level, database::Request, database::Row, database::RowKey, database::Table;
using database::short_vendor;
using database::detail::RowTest;

// The row at `level` that the device belongs to.
RowKey key_at(Level level, Device device);

// "NVIDIA H100 (SM9.0)", "NVIDIA GPU SM9.0 default", ...; safe to print.
std::string describe(const RowKey& key);

// Replaces every configuration that the table holds.
void change_values(Table& table, const std::function<Configuration(const Configuration&)>& change);

// The request for a row that is chosen ahead of time. What other families lend does not restrict
// it, since the lookup judges that, and on request neither do the facts of the device.
Request leaving_open(const Table& table, Request request, bool facts_too = false);

// A request without sizes, and then some for sizes that ever fewer powers of two divide.
std::vector<Request> awkward_requests(const Table& table);

// For a device's shortlist: the first of `ranked` that suits each such request, where the row
// itself does not.
std::vector<Configuration> rows_for_other_sizes(const Table& table, const Row& row,
                                                const std::vector<Configuration>& ranked);

// Its parameters are all of them, with codes for those that are not whole numbers.
struct FoundRow : database::Match {
  NamedValues tuned_for = {};  // empty for an overall row
  bool slight = false;
};

// Equal for spellings that our lookup takes for one device.
inline Device loose_identity(const Device& device) {
  return database::detail::loosely(device);
}

// "CPU", "GPU", "accelerator" or "default", from any letter case.
std::optional<std::string> find_device_type(std::string_view text);

}  // namespace hone
