#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hone {

// One value per parameter, in the order of the parameters' sorted names.
using Configuration = std::vector<std::int64_t>;

// Parameters or problem sizes by name.
using NamedValues = std::map<std::string, std::int64_t>;

NamedValues name_values(const std::vector<std::string>& names, const Configuration& values);

bool have_same_names(const NamedValues& a, const NamedValues& b);

// "A=1 B=2"
std::string to_text(const NamedValues& values);

}  // namespace hone
