#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "base/remarks.hpp"
#include "tables/run.hpp"

namespace hone {

inline constexpr std::size_t kMaxDatabaseBytes = 400 * kMebibyte;

// The files named, and the .json files at any depth below the folders named; sorted.
std::vector<std::filesystem::path> find_result_files(
    const std::vector<std::filesystem::path>& paths);

// A result in our format or CLBlast's. Nothing, with a note, for JSON that is something else.
std::optional<Run> parse_run(std::string_view text, const std::string& origin, Remarks& remarks);

// Reads results and, if given, CLBlast's database.json. Throws one Error that names the bad files.
Inputs load_inputs(const std::vector<std::filesystem::path>& paths,
                   const std::optional<std::filesystem::path>& database = std::nullopt);

}  // namespace hone
