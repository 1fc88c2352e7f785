#include "generator/clblast/export_lists.hpp"

#include <algorithm>
#include <set>

#include "space/family_space.hpp"

namespace hone {
namespace {

struct ListDemand {
  std::int64_t group_items = 0;
  std::int64_t local_bytes = 0;
};

ListDemand demand_of(const Configuration& values, const Result& result, const Family& family) {
  const KernelSet& set = family.kernel_sets.at(result.kernel_set);
  const std::vector<std::int64_t> variables =
      family.bind(values, {result.precision, result.sizes, result.borrowed});
  ListDemand demand{0, set.local_memory.evaluate(variables)};
  for (const Launch& launch : set.procedure.launches) {
    std::int64_t items = 1;
    for (const Expression& size : launch.local) items *= size.evaluate(variables);
    demand.group_items = std::max(demand.group_items, items);
  }
  return demand;
}

// A result does not hold the device's limits. A sweep went up to them; a search need not have.
ListDemand likely_limits(const Result& result, const Family& family) {
  constexpr ListDemand kModestDevice{256, 32768};
  const bool is_sweep = result.search == "clblast" || result.search == "exhaustive";
  ListDemand limits = is_sweep && result.complete ? ListDemand{} : kModestDevice;
  for (const Measurement& measurement : result.measurements) {
    const ListDemand demand = demand_of(measurement.values, result, family);
    limits = {std::max(limits.group_items, demand.group_items),
              std::max(limits.local_bytes, demand.local_bytes)};
  }
  return limits;
}

}  // namespace

std::size_t untried_in_fixed_lists(const Result& result, const Family& family) {
  if (family.is_threshold) {
    const std::size_t sizes = family.parameters[0].values.size();
    return sizes - std::min(sizes, result.races.size());
  }
  std::set<Configuration> tried;
  for (const Measurement& measurement : result.measurements) tried.insert(measurement.values);
  const ListDemand limits = likely_limits(result, family);
  const Problem problem{result.precision, result.sizes, result.borrowed};
  std::size_t untried = 0;
  for (const Stage& stage : family.clblast_tuner.value().stages) {
    if (stage.fraction > 1) continue;
    const Space space =
        stage_space(family, stage, problem, constraint_rules(family, result.kernel_set, problem));
    for (auto member = space.next(std::nullopt); member; member = space.next(member)) {
      const ListDemand demand = demand_of(*member, result, family);
      const bool fits =
          demand.group_items <= limits.group_items && demand.local_bytes <= limits.local_bytes;
      if (fits && tried.insert(*member).second) ++untried;
    }
  }
  return untried;
}

}  // namespace hone
