#pragma once

#include "tables/braces.hpp"
#include "tables/header.hpp"

// The parts of parse_headers.
namespace hone {

Header read_hone_table(const BraceReader& reader, const BraceItem& value);
Header read_clblast_table(const BraceReader& reader, const BraceItem& value);

Precision read_precision(const BraceReader& reader, const BraceItem& item);

// Sorts the parameter names, and moves every row's values with them.
void sort_parameters(const BraceReader& reader, const BraceItem& names, Table& table);

}  // namespace hone
