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
  // Of a header with a merge conflict, `families` has this branch's side, and this has the other.
  std::map<std::string, std::map<Precision, Table>> conflicts = {};
  std::map<std::string, std::string> unreadable = {};  // the cause, by family
};

// The folder need not exist. A family with a header that cannot be read is listed as unreadable.
// Throws an Error if headers disagree.
Tree read_tree(const std::filesystem::path& folder, const Dialect& dialect,
               const std::string& kernel_set = "");

[[noreturn]] void ask_for_migration(const std::filesystem::path& file);

}  // namespace hone
