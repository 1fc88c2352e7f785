#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "database/lookup_table.hpp"
#include "family/family.hpp"

namespace hone {

using database::Requirements;

// What the lookup needs to know of a description: the constraints that read a size, and the
// work-group size and local memory of a row. The family has that kernel set.
Requirements requirements_of(const Family& family, const std::string& kernel_set,
                             Precision precision);

Json to_json(const Requirements& requirements);
Requirements requirements_from(const JsonValue& json);

// A value that is not a whole number, as a table of the lookup holds it.
std::optional<database::Spelled> spelled_value(std::int64_t value);

}  // namespace hone
