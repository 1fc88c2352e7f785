#pragma once

#include <map>
#include <utility>
#include <vector>

#include "family/family.hpp"
#include "tables/run.hpp"

namespace hone {

// The first of the fastest.
const Timings::value_type& fastest(const Timings& timings);

// Runs of one device whose times can be compared, such as the stages of one tuner.
struct RunGroup {
  std::vector<const Run*> runs;

  const Run& first() const { return *runs.front(); }
  // Each configuration once, where it first appears, with its least time.
  Timings timings() const;
};

bool is_same_problem(const Run& a, const Run& b);

// Each of our results is a group of its own. Other runs share one if they agree on the problem, the
// driver and their source, or with `by_setting` on their setting instead of their source.
std::vector<RunGroup> group_runs(std::vector<const Run*> runs, bool by_setting = false);

// Those that make the device's row: one, or one for each part of the family. A complete run leads,
// then a thorough one, then one of several problems, then the newest.
std::vector<RunGroup> leading_groups(std::vector<RunGroup> groups, const Family* description,
                                     Remarks& remarks);

struct GroupProblem {
  const Run* run = nullptr;
  ProblemTimes times;
};

// For each problem, the best run's times. A short search does not count beside a thorough leader.
std::map<NamedValues, GroupProblem> leading_problems(const std::vector<RunGroup>& groups,
                                                     const Run& leader, const Family* description);

}  // namespace hone
