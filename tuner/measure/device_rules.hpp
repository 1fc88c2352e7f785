#pragma once

#include <vector>

#include "space/space.hpp"
#include "tuner/measure/device_info.hpp"
#include "tuner/measure/workload.hpp"

namespace hone {

// What can be ruled out before compiling: the description's constraints, then the device's limits.
// The workload must outlive the rules.
std::vector<Rule> device_rules(const Workload& workload, const NamedValues& sizes,
                               const DeviceInfo& device);

bool all_meet(const std::vector<Configuration>& candidates, const std::vector<Rule>& rules);

// Allows what no hazard applies to, or with `hazardous` the rest.
Rule hazard_rule(const Workload& workload, bool waives, bool hazardous);

// A guess at the time of one run, from the work and the device's compute units.
double likely_seconds(const Workload& workload, const NamedValues& sizes, const DeviceInfo& device);

// The device memory that one worker needs at these sizes.
std::int64_t worker_bytes(const Workload& workload, const NamedValues& sizes);

// Why the device cannot hold the buffers, if it cannot.
std::optional<std::string> why_too_large(const Workload& workload, const NamedValues& sizes,
                                         const DeviceInfo& device);
std::optional<std::string> why_too_large(const Workload& workload, const Configuration& candidate,
                                         const NamedValues& sizes, const DeviceInfo& device);

// The configuration that serves as the reference, if one must: the default, or the first that is
// allowed where that is not. Throws an Error if none is.
std::optional<Configuration> stand_in_for_reference(const Workload& workload,
                                                    const NamedValues& sizes,
                                                    const DeviceInfo& device);

// What a result should say about how its description was used, a sentence each.
std::vector<std::string> workload_notes(const Workload& workload, const NamedValues& sizes,
                                        const DeviceInfo& device);

}  // namespace hone
