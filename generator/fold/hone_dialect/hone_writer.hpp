#pragma once

#include <string>
#include <vector>

#include "tables/table.hpp"

namespace hone {

std::string hone_header_text(const Table& table, const std::string& name_space);

// kernels/tables.hpp, which includes the tables and lists them as tables().
std::string hone_index_text(const std::vector<Table>& tables, const std::string& name_space);

}  // namespace hone
