#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "results/result.hpp"

// Whether a result can be believed. Every command that reads results asks here, and
// docs/submitting.md lists the rules.
namespace hone {

// Among those given, else the built-in one, else null.
const Family* find_description(const std::string& family, std::span<const Family> given);

// The same, but null if it is of another family that only has the same name.
const Family* description_for(const std::string& family, const std::string& kernel_set,
                              const std::vector<std::string>& parameter_names,
                              std::span<const Family> given = {});

// Whether the parameter could have this value. Its list is no bound, since a winner may be a row of
// another device or of an older description.
bool is_possible_value(const Parameter& parameter, std::int64_t value);

// Throws an Error with the cause unless the family's kernels can run with the row. The row may
// lack parameters, and the problem may lack sizes.
void check_row(const NamedValues& row, const Family& family, const std::string& kernel_set,
               Problem problem);

// Throws an Error with the cause if the result contradicts itself, the calendar or its description.
void check_result(const Result& result, const Family* description);

// How many times as long as `b` the configuration `a` took, as a geometric mean of the races that
// both were in, else in the search. Nothing if one has no time.
std::optional<double> time_ratio(const Configuration& a, const Configuration& b,
                                 const Result& result);

// The row's values for these parameters, or none if it lacks one.
Configuration values_in(const NamedValues& row, const std::vector<std::string>& names);

}  // namespace hone
