#pragma once

#include <string>
#include <vector>

#include "family/family.hpp"
#include "results/result.hpp"

namespace hone {

// "4096 × 16 × 4096 transpose_b=1": the dimensions in the description's order, then whatever else
// is not as usual. Without a description, or with one dimension, each size has its name. Safe to
// print.
std::string problem_name(NamedValues sizes, const Family* description);

// A result's rows by problem, as the report, the review and the pull request show them.
struct ProblemRows {
  // The head, then a line for each problem, which names its row by number from 1.
  std::vector<std::vector<std::string>> cells;
  std::vector<NamedValues> rows;
};

ProblemRows problem_rows(const Result& result, const Family* description);

}  // namespace hone
