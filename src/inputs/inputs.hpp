#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/run_files.hpp"

// Results as the commands take them: in every format, and in archives too.
namespace hone {

inline constexpr std::size_t kMaxDatabaseBytes = 400 * kMebibyte;

RunReader full_reader(std::span<const Family> descriptions = {});

// Throws one Error that lists the faults, if there are any.
void refuse_faults(std::vector<std::string> faults);

// For generating: runs without their files, and the sections of CLBlast's database.json if it is
// given. Throws an Error if one is bad.
Inputs load_inputs(const std::vector<std::filesystem::path>& paths,
                   const std::optional<std::filesystem::path>& database = std::nullopt,
                   std::span<const Family> descriptions = {});

// The results in these files, folders and archives, or in results/ if none is named. Throws an
// Error if one is bad or there is none.
std::vector<Run> load_runs(std::vector<std::string> paths, Remarks& remarks);

}  // namespace hone
