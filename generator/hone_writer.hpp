#pragma once

#include <map>
#include <string>
#include <vector>

#include "tables/table.hpp"

namespace hone {

inline constexpr const char* kDefaultNamespace = "hone::database";

// Throws a UsageError unless it is a C++ namespace such as "app::tuning".
void check_namespace(const std::string& name_space);

std::string hone_header_text(const Table& table, const std::string& name_space);

// kernels/tables.hpp, which includes the tables and lists them as tables().
std::string hone_index_text(const std::vector<Table>& tables, const std::string& name_space);

// The first line of a copy of the lookup.
inline constexpr std::string_view kCopyBanner = "// Copied by hone-db. Do not edit.\n";

// What the tables include, by file name, for a tree that lacks the originals.
std::map<std::string, std::string> lookup_copies();

}  // namespace hone
