#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tables/header.hpp"

namespace hone {

// Every header of a database folder.
struct Tree {
  std::filesystem::path folder;
  Dialect dialect = Dialect::kHone;
  std::string kernel_set;  // these two are empty while it has no table
  std::string name_space;
  std::map<std::string, std::map<Precision, Header>> families;
};

// The folder need not exist. Throws an Error if a header cannot be read or they disagree.
Tree read_tree(const std::filesystem::path& folder, bool is_clblast);

}  // namespace hone
