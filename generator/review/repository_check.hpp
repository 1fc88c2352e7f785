#pragma once

#include <optional>
#include <string>

#include "generator/fold/plan.hpp"

// What this repository asks of its results and headers, beyond the check of each result.
namespace hone {

inline constexpr const char* kResultsFolder = "results";
inline constexpr const char* kDatabaseFolder = "src/database";

// Why a result in Hone's format is not one of a built-in family, if so.
std::optional<std::string> why_foreign(const Run& run);

// The results in the working directory's results/, with all faults of that folder and of rows that
// have no result.
struct RepositoryState {
  Inputs results;
  UpdatePlan plan = {};  // of generating; empty if a result is bad
};
RepositoryState read_repository();

// The check of CI, in the working directory. Returns the exit status.
int check_repository();

}  // namespace hone
