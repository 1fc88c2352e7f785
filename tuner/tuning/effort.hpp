#pragma once

#include <array>

namespace hone {

// A number for each kind of job, in the order of `Job::request`.
enum JobKind { kScreening, kRacing, kVerifying };
using ByJobKind = std::array<double, 3>;

// What a task's work has cost in this run, in seconds for which it held a worker.
struct Effort {
  ByJobKind counts = {};  // of candidates screened, races held and routines verified
  ByJobKind seconds = {};
  double candidates_s = 0;  // of screening, less setting up and waiting for the device
  double running_s = 0;     // of work that has not ended
};

}  // namespace hone
