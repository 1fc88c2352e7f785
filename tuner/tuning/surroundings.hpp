#pragma once

#include <vector>

#include "tuner/tuning/task_plan.hpp"

// An application's sizes vary, so the library is also timed on a grid around the problems.
namespace hone {

struct Grid {
  std::vector<std::size_t> problems;  // the plan's, with the most work first
  std::vector<NamedValues> points;    // those that tell most for their cost first
};

// One for each kind of problem. Problems are of one kind if they differ only in their dimensions,
// which are the sizes other than flags. Neighbours on a grid differ by a factor of at most 4.
std::vector<Grid> grids_around(const TaskPlan& plan);

}  // namespace hone
