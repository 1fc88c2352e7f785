#pragma once

#include <map>
#include <set>

#include "results/problem_rows.hpp"

namespace hone {

// How a task ended.
struct TaskReport {
  enum class Ending { kComplete, kPartial, kSkipped, kFailed };

  std::string family;
  Precision precision = Precision::kSingle;
  Device device;
  Ending ending = Ending::kFailed;
  std::string reason;            // for skipping or failing
  std::optional<Result> result;  // if complete or partial
  std::filesystem::path file;
  std::filesystem::path journal;
  std::size_t evaluations = 0;
  std::size_t reused = 0;                                // of those, from the journal
  std::map<std::string, std::size_t> failures;           // by status
  std::map<NamedValues, std::set<Configuration>> wrong;  // by sizes, with or without a result
  std::string rate_unit;
  std::optional<double> rate;
  std::vector<double> problem_work;
  ProblemRows problems;
  double worker_seconds = 0;

  // "xgemm 32"
  std::string name() const { return family + ' ' + std::to_string(number_of(precision)); }
};

}  // namespace hone
