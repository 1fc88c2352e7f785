#pragma once

#include "tuner/tuning/task_plan.hpp"

// What is fast in one precision is mostly fast in the next, so each starts from the one before.
namespace hone {

// Single precision, which is used most, comes first and so gets a search of full length. The others
// follow by their width.
int place_in_run(Precision precision);

// The best that the earlier task's search found, for the later one to try first. Empty if the later
// one may use configurations that the earlier could not, such as another method.
std::vector<Configuration> forerunners_for(const TaskPlan& later, const TaskPlan& earlier,
                                           const std::vector<Measurement>& measurements);

}  // namespace hone
