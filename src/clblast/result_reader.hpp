#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tables/run_files.hpp"

namespace hone {

// The result files of CLBlast's tuners, of any age.
extern const ForeignFormat kClblastResults;

// The sections of CLBlast's database.json.
std::vector<Run> parse_clblast_database(std::string_view text, const std::string& origin,
                                        Remarks& remarks);

// A result file of CLBlast, or one section of its database.json, as written.
struct ClblastSection {
  std::string place;                          // for messages
  std::map<std::string, std::string> fields;  // with "kernel", wherever that stood
  bool has_results = false;
  std::vector<std::string> names;    // in the file's order
  std::vector<std::int64_t> values;  // of all results, one after another
  std::vector<double> times;
};

// Streams the text, since database.json is too large to hold as a document. Errors name `origin`,
// the place and the cause.
void read_clblast_sections(std::string_view text, const std::string& origin, bool is_database,
                           const std::function<void(ClblastSection)>& take);

}  // namespace hone
