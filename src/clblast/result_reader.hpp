#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/remarks.hpp"
#include "tables/run.hpp"

namespace hone {

// A result file of CLBlast's tuners, of any age. Nothing, with a note, if it makes no row.
std::optional<Run> parse_clblast_result(std::string_view text, const std::string& origin,
                                        Remarks& remarks);

// The sections of CLBlast's database.json.
std::vector<Run> parse_clblast_database(std::string_view text, const std::string& origin,
                                        Remarks& remarks);

}  // namespace hone
