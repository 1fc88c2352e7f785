#pragma once

#include <string>

#include "tables/table.hpp"

namespace hone {

std::string hone_header_text(const Table& table, const std::string& name_space);

}  // namespace hone
