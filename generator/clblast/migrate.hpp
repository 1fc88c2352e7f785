#pragma once

#include <filesystem>
#include <vector>

#include "base/remarks.hpp"
#include "generator/fold/changes.hpp"

namespace hone {

struct Migration {
  std::size_t tables = 0;
  std::size_t rows = 0;
  std::vector<FileChange> files;
  Remarks remarks;
};

// Plans to rewrite CLBlast headers of any generation in today's form, below <folder>/kernels. A
// folder among `sources` stands for the headers in it. Writes nothing.
Migration plan_migration(const std::vector<std::filesystem::path>& sources,
                         const std::filesystem::path& folder);

}  // namespace hone
