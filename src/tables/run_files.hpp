#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/answer.hpp"

// The one way in for results. Each is checked as it is read.
namespace hone {

// Results in another tuner's format.
struct ForeignFormat {
  std::string_view tuner;
  bool (*is_in_it)(std::string_view text);
  // Nothing, with a note, for a file that makes no row.
  std::optional<Run> (*parse)(std::string_view text, const std::string& origin, Remarks& remarks);
};

// A file that may be a result.
struct Document {
  std::filesystem::path path;             // below that of its archive, if it is in one
  std::optional<std::string> bytes = {};  // unless it is still on disk
  bool was_named = false;                 // by the user, and not only found
};

struct Inputs {
  std::vector<Run> runs;
  Remarks remarks = {};
  std::vector<std::string> faults = {};  // for each file that should be a result and is no good one
  std::vector<std::string> others = {};  // the names of the JSON files that are something else
};

struct RunReader {
  std::span<const Family> descriptions = {};  // beside the built-in ones
  const ForeignFormat* foreign = nullptr;
  // The files of an archive; a link has no bytes. Without it, archives are not looked at.
  std::vector<Document> (*unpack)(const std::filesystem::path& archive) = nullptr;
  std::string prefix = {};  // of the names to look for in a folder
  // Else a run has no text, and only a list has measurements, which saves most of the memory.
  bool keeps_files = true;

  // The files named, and the .json and .json.txt files in the folders and archives named or found;
  // sorted. Whatever else looks like a result gets a warning.
  std::vector<Document> find(const std::vector<std::filesystem::path>& paths, Inputs& inputs) const;
  void read(const std::vector<Document>& documents, Inputs& inputs) const;
  Inputs read(const std::vector<std::filesystem::path>& paths) const;

  // Nothing, with a note, for JSON that is something else. Throws an Error for a bad result.
  std::optional<Run> parse(std::string_view text, const std::string& origin,
                           Remarks& remarks) const;
  bool has_result_keys(std::string_view text) const;
};

// Whether the name, up to its first dot, ends in a precision.
bool has_result_name(const std::filesystem::path& file);

// Notes how many runs are for another kernel set than this one. If all are, it throws an Error that
// ends in `advice`.
void point_out_other_kernels(const std::vector<Run>& runs, const std::string& kernel_set,
                             const std::string& advice, Remarks& remarks);

// Changes a table's device rows in memory, as `hone-db generate` would with the results in the
// folder. The table may lack everything but its family and precision. A bad result gets a warning.
// Returns the configurations that the results brought.
std::set<Configuration> add_results(Table& table, const std::filesystem::path& folder,
                                    Remarks& remarks, RunReader reader = {},
                                    const RowPurpose& purpose = {});

}  // namespace hone
