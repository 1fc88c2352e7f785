#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clblast/dialect.hpp"
#include "generator/fold/changes.hpp"

namespace hone {

// A header without rows, in today's form. `name` is what the family's other tables are called, if
// it has any.
Header new_clblast_header(const std::string& family, Precision precision,
                          const std::string& name = "");

// The header's rows stay in their order, and `added` go where CLBlast's script would sort them.
std::string clblast_header_text(const Header& header, const std::vector<Row>& added = {});

// The family's .hpp and .cpp, which declare and include its five tables, if it lacks them. Returns
// whether it did.
bool plan_clblast_family_files(std::vector<FileChange>& changes,
                               const std::filesystem::path& folder, const std::string& family,
                               const std::string& name);

}  // namespace hone
