#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/remarks.hpp"
#include "family/family.hpp"

namespace hone {

inline constexpr std::size_t kMaxProblemsBytes = 32 * kMebibyte;
inline constexpr std::size_t kMaxProblemRows = 200'000;
inline constexpr std::size_t kMaxProblemsOfRow = 256;
inline constexpr const char* kLayoutColumn = "row_major";

// CSV with a column for each size that it sets, and perhaps `precision`, `calls` and `row_major`.
// An empty cell leaves the default. A range such as 32-512 stands for its ends and for sizes
// between them, which share the calls. Repeated problems become one, in the place of the first,
// with their calls added up. Other columns are passed over, with a note. Errors name `origin` and
// the line.
std::vector<WeightedProblem> parse_problems(std::string_view text, const std::string& origin,
                                            const Family& family, Remarks* remarks = nullptr);
std::vector<WeightedProblem> read_problems(const std::filesystem::path& file, const Family& family,
                                           Remarks* remarks = nullptr);

// The `row_major` of the list's problems, if all state the same.
std::optional<std::int64_t> listed_layout(const std::filesystem::path& file, const Family& family);

// The list `text` with the problems of the list `more` added. It keeps its rows and columns, and a
// problem that it has already gets the further calls.
std::string merged_problems(std::string_view text, std::string_view more, const std::string& origin,
                            const Family& family);

// Those that are for this precision or for all, with repeats added up.
std::vector<WeightedProblem> problems_in(const std::vector<WeightedProblem>& problems,
                                         Precision precision);

}  // namespace hone
