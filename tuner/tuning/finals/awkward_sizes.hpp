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
  std::vector<Race> all_wrong;     // checks that nothing passed, and that no divisors stand for
  std::set<NamedValues> divisors;  // as in a result

  // The record of an untimed check in which these took part. If there is none, it is now pending.
  const RaceRecord* require(const Journal& journal, const NamedValues& sizes,
                            const std::vector<Configuration>& candidates);
  void note(const std::string& text);
};

// The journal's untimed checks, less those at awkward sizes where nothing was right. There no
// candidate is worse than another. PendingChecks keeps what the result must say of those.
std::vector<Race> checks_that_count(const TaskContext& context);

// What the checks at awkward sizes have shown.
struct AwkwardFindings {
  explicit AwkwardFindings(const TaskContext& context);

  // False if it has a value that is blamed.
  bool is_likely_right(const Configuration& values) const;

  std::vector<Configuration> right;  // where another was wrong
  std::vector<Configuration> wrong;  // where another was right
  // By the parameter's place: few values that no right candidate has, and that explain the wrong.
  std::set<std::pair<std::size_t, std::int64_t>> blamed;
};

// Asks for the check of a winner near that problem. If it was wrong, asks for that of others.
void check_at_awkward_sizes(const TaskContext& context, const Lineup& lineup,
                            const Configuration& winner, std::size_t problem,
                            PendingChecks& pending);

// Losers become defaults and fill shortlists, so this asks for the check of one with each value.
void check_losers(const TaskContext& context, const Lineup& lineup, PendingChecks& pending);

// Asks for checks that find which sizes the fastest of the wrong ones can do. Then notes the
// constraint that says so.
void advise_on_constraint(const TaskContext& context, const Lineup& lineup,
                          const Configuration& winner, PendingChecks& pending);

}  // namespace hone
