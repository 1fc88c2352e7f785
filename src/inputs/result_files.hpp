#pragma once

#include <optional>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "inputs/documents.hpp"
#include "tables/run.hpp"

// The one way in for results, in Hone's format or CLBlast's. Each is checked as it is read.
namespace hone {

struct ResultFile {
  Document document;
  Run run;
  std::optional<Result> result;         // nothing for a file in CLBlast's format
  const Family* description = nullptr;  // if there is one
};

// Nothing, with a note, for JSON that is something else. Throws an Error for a bad result.
std::optional<ResultFile> parse_result_file(std::string_view text, const std::string& origin,
                                            Remarks& remarks,
                                            const std::vector<Family>& descriptions = {});

struct ResultFiles {
  std::vector<ResultFile> files;
  std::vector<std::string> faults;  // one for each bad result
};

// With `only_runs`, the files have no `result`, which saves most of the memory.
ResultFiles read_result_files(std::vector<Document> documents, Remarks& remarks,
                              const std::vector<Family>& descriptions = {}, bool only_runs = false);

// Throws one Error that lists the faults, if there are any.
void refuse_faults(std::vector<std::string> faults);

// The results in these files, folders and archives, or in results/ if none is named. Throws an
// Error if one is bad or there is none.
std::vector<ResultFile> load_result_files(const std::vector<std::string>& paths, Remarks& remarks);

// "xgemm 32"
std::string table_name(const Run& run);

}  // namespace hone
