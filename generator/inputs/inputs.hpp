#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "inputs/result_files.hpp"

namespace hone {

inline constexpr std::size_t kMaxDatabaseBytes = 400 * kMebibyte;

// A result in our format or CLBlast's. Nothing, with a note, for JSON that is something else.
std::optional<Run> parse_run(std::string_view text, const std::string& origin, Remarks& remarks);

// Reads and checks results and, if given, reads CLBlast's database.json. Throws one Error that
// names the bad files.
Inputs load_inputs(const std::vector<std::filesystem::path>& paths,
                   const std::optional<std::filesystem::path>& database = std::nullopt,
                   const std::vector<Family>& descriptions = {});

Inputs inputs_of(const std::vector<ResultFile>& files);

}  // namespace hone
