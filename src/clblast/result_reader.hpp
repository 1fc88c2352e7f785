#pragma once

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

}  // namespace hone
