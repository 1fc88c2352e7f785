#pragma once

#include <string>
#include <vector>

#include "results/result.hpp"

namespace hone {

// A result's rows by problem, as the report, the review and the pull request show them.
struct ProblemRows {
  // The head, then a line for each problem, which names its row by number from 1.
  std::vector<std::vector<std::string>> cells;
  std::vector<NamedValues> rows;
};

ProblemRows problem_rows(const Result& result);

}  // namespace hone
