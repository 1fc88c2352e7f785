#pragma once

#include <string>
#include <vector>

#include "generator/report/entries.hpp"

namespace hone {

// One page that needs no script, no other file and no network.
std::string report_page(const std::vector<Entry>& entries);

// `out` may be "-" for standard output.
int report_command(const std::vector<std::string>& results, const std::string& out);

}  // namespace hone
