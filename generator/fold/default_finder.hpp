#pragma once

#include <map>
#include <optional>
#include <vector>

#include "generator/fold/table_fold.hpp"

namespace hone {

using TunedDevices = std::vector<const TunedDevice*>;

// Finds the safe configurations that serve groups of a table's devices best.
class DefaultFinder {
 public:
  explicit DefaultFinder(const TableFold& table) : table_(table), chooser_(table.tuned.size()) {}

  // Passes what builds and launches on every device of the group, the small ones too.
  RowTest test_for(const RowKey& group, Request request = {}) const;

  // With `near`, devices count by how close they are to that architecture.
  std::optional<Configuration> best(const TunedDevices& devices, RowTest test,
                                    const std::string& near = "");

  // For each problem that some of the devices were tuned for.
  std::map<NamedValues, Configuration> best_by_problem(const TunedDevices& devices,
                                                       const RowKey& group);

  // The rows to try after the group's default.
  std::vector<Configuration> shortlist(const TunedDevices& devices, const Row& group);

  // For the unknown architectures near this one, from all the vendor's devices: the newest first.
  std::vector<Configuration> for_neighbours(const TunedDevices& devices,
                                            const Device& architecture);

  DefaultEffect effect(const TunedDevices& devices, const Configuration* before,
                       const Configuration& after);

 private:
  // The same for the small devices of a generation that has no rows.
  RowTest test_for_generation(const Device& of_vendor, std::int64_t generation,
                              const Request& request) const;
  Votes votes(const TunedDevices& devices, const std::string& near = "");
  DefaultChooser::Excluded excluded_by(RowTest& test) const;
  std::vector<Request> tight_requests(const TunedDevices& devices, const RowKey& group);

  const TableFold& table_;
  DefaultChooser chooser_;
  std::map<const TunedDevice*, std::size_t> ids_;
  std::map<const TunedDevice*, std::map<NamedValues, std::size_t>> ids_by_problem_;
};

}  // namespace hone
