#pragma once

#include <set>

#include "tuner/tuning/finals/lineup.hpp"

// Rows are served at sizes that nobody tuned, so each winner is also checked at awkward ones: near
// a problem's own, allowed by the constraints, and else divisible by no tile.
namespace hone {

// Checks that are still to be made, by their sizes, and what the user should know of the others.
struct PendingChecks {
  std::map<NamedValues, std::vector<Configuration>> checks;
  std::vector<std::string> notes;

  // The record of an untimed check in which these took part. If there is none, it is now pending.
  const RaceRecord* require(const Journal& journal, const NamedValues& sizes,
                            const std::vector<Configuration>& candidates);
  void note(const std::string& text);
};

// The journal's untimed checks, less those at awkward sizes where nothing was right. There the
// description lacks a constraint, and no candidate is worse than another.
std::vector<Race> checks_that_count(const TaskContext& context);

// What the checks at awkward sizes have shown.
struct AwkwardFindings {
  explicit AwkwardFindings(const TaskContext& context);

  // False if it has a value that only wrong candidates had.
  bool is_likely_right(const Configuration& values) const;

  std::vector<Configuration> right;  // where another was wrong
  std::vector<Configuration> wrong;  // where another was right
};

// Asks for the check of a winner near that problem. If it was wrong, asks for that of others.
void check_at_awkward_sizes(const TaskContext& context, const Lineup& lineup,
                            const Configuration& winner, std::size_t problem,
                            PendingChecks& pending);

// Asks for checks that find which sizes the fastest of the wrong ones can do. Then notes the
// constraint that would let it win.
void advise_on_constraint(const TaskContext& context, const Lineup& lineup,
                          const Configuration& winner, PendingChecks& pending);

}  // namespace hone
