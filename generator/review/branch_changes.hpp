#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "generator/review/git.hpp"
#include "inputs/result_files.hpp"
#include "tables/header.hpp"

namespace hone {

// Nothing stands for a header that did not exist.
struct HeaderChange {
  std::optional<Header> before;
  std::optional<Header> after;
};

// How a working tree's results and headers differ from a commit's.
struct BranchChanges {
  std::set<std::string> result_names;   // of the files added, changed or removed
  std::vector<ResultFile> old_results;  // the commit's version of those
  std::map<std::pair<std::string, Precision>, HeaderChange> headers;
  std::vector<std::string> faults;       // headers that cannot be read
  std::vector<std::string> other_names;  // of all other files that differ
};

// The files that differ from the commit's, or that git neither tracks nor ignores.
std::set<std::string> changed_names(const Git& repository, const std::string& commit);

BranchChanges changes_since(const Git& repository, const std::string& commit);

}  // namespace hone
