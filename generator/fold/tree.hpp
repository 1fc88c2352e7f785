#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tables/header.hpp"

namespace hone {

// Every header of a database folder.
struct Tree {
  std::filesystem::path folder;
  const Dialect* dialect = &kHoneDialect;
  std::string kernel_set;  // these two are empty while it has no table
  std::string name_space;
  std::map<std::string, std::map<Precision, Header>> families;
};

// The folder need not exist. Throws an Error if a header cannot be read or they disagree.
Tree read_tree(const std::filesystem::path& folder, const Dialect& dialect,
               const std::string& kernel_set = "");

[[noreturn]] void ask_for_migration(const std::filesystem::path& file);

}  // namespace hone
