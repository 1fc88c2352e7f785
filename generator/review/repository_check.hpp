#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "inputs/result_files.hpp"

// What this repository asks of its results and headers, beyond the check of each result.
namespace hone {

inline constexpr const char* kResultsFolder = "results";
inline constexpr const char* kDatabaseFolder = "src/database";

// Why a result in Hone's format is not one of a built-in family, if so.
std::optional<std::string> why_foreign(const ResultFile& file);

// The results in the working directory's results/, and all faults of that folder.
ResultFiles check_results_folder(Remarks& remarks);

// One fault for each header with lines that the results alone do not generate.
std::vector<std::string> rows_without_results(const std::vector<ResultFile>& files);

// The check of CI, in the working directory. Returns the exit status.
int check_repository();

}  // namespace hone
