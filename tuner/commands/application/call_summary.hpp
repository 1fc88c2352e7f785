#pragma once

#include <map>
#include <string>
#include <vector>

#include "preload/call_log.hpp"

namespace hone {

// One tally for each shape, whichever routines asked for it, with the most work first.
std::vector<preload::Tally> products_among(const std::vector<preload::Tally>& tallies);

// Of the products' arithmetic.
std::map<preload::Outcome, double> shares_of_work(const std::vector<preload::Tally>& tallies);

// What `hone tune gemm --problems` reads.
std::string problems_file(const std::vector<preload::Tally>& products);

// Two tables: the calls of each routine, and the products with the most work.
std::string call_tables(const std::vector<preload::Tally>& tallies, bool shows_served);

}  // namespace hone
