#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/remarks.hpp"
#include "tables/run.hpp"

namespace hone {

struct ResultFile {
  std::filesystem::path path;
  Run run;
  std::optional<Result> result;  // nothing for a file in CLBlast's format
};

// The results in these files and folders, or in results/ if none is named. Throws an Error if one
// cannot be read or there is none.
std::vector<ResultFile> load_result_files(const std::vector<std::string>& paths, Remarks& remarks);

// Of Hone's results for one table and device, keeps the newest complete one, as generate does.
void keep_leading_results(std::vector<ResultFile>& files, Remarks& remarks);

// "xgemm 32"
std::string table_name(const Run& run);

}  // namespace hone
