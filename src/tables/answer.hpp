#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tables/run.hpp"
#include "tables/table.hpp"

// From a device's results to its row. Whatever chooses between results does it here.
namespace hone {

// Whether `a` says more about a device's overall row than `b`, or with `at_one_problem` about its
// row for a problem that both were tuned for. A complete run is better, then a thorough one, then
// ours, then a list of problems, then the newer.
bool is_better(const Run& a, const Run& b, bool at_one_problem = false);

// Whether both are for one device's row of one table.
bool is_same_row(const Run& a, const Run& b);

// Whether `a` is for the same problems as `b`, or for a list that includes the list of `b`.
bool covers(const Result& a, const Result& b);

// Whether `a` could take the place of `b`: both are ours and for one row, and `a` covers `b`.
bool can_replace(const Run& a, const Run& b);

// Sorts the runs by row, the best first, and drops those that a better one can replace.
void keep_best_runs(std::vector<Run>& runs, Remarks& remarks);

// The first of the fastest.
const Timings::value_type& fastest(const Timings& timings);

// Runs of one device whose times can be compared, such as the stages of one tuner.
struct RunGroup {
  RunList runs;
  // Once it leads: the fastest configuration that may be served.
  Timings::value_type winner = {};

  const Run& first() const { return *runs.front(); }
  // Each configuration once, where it first appears, with its least time. None beats the winner.
  Timings timings() const;
};

bool is_same_problem(const Run& a, const Run& b);

// Each of our results is a group of its own. Other runs share one if they agree on the problem, the
// driver and their source, or with `by_setting` on their setting instead of their source.
std::vector<RunGroup> group_runs(RunList runs, bool by_setting = false);

// Which of a description's hazards keep a configuration from being a row.
enum class Barred { kEveryHazard, kUnwaivableHazards, kNoHazard };

// What the row is wanted for.
struct RowPurpose {
  std::string kernel_set = {};  // that will run it; empty for that of the runs
  Barred barred = Barred::kEveryHazard;
  bool depends_on_sizes = true;  // else one configuration must be right at all of them
  // If set, other runs make no row, though what went wrong in them still counts.
  std::function<bool(const Run&)> takes = nullptr;
};

struct ProblemAnswer {
  const Run* run = nullptr;
  Timings timings;  // its row comes first, and none has a lesser time
};

// What all of a device's runs say of one table. The runs must outlive it.
class Answer {
 public:
  Answer(std::vector<RunGroup> all, const Family* description, RowPurpose purpose,
         Remarks& remarks);

  // The best run that has a safe configuration. This and the rest need a leader.
  const Run& run() const { return leaders[0].first(); }
  // It has fewer parameters than the family if the runs lack some.
  NamedValues overall() const;
  // For each problem, the best run's times. A short search does not count beside a thorough leader.
  std::map<NamedValues, ProblemAnswer> problems() const;

  using ToColumns = std::function<Configuration(const NamedValues&)>;
  // The device's row of `table`, whose order of values `to_columns` knows. Of its old row, which
  // may be null, it keeps what no run speaks of.
  Row to_row(const Table& table, const Row* old, const ToColumns& to_columns) const;

  std::vector<RunGroup> groups;
  std::vector<RunGroup> leaders;  // one, or one for each part of the family, or none
  // The configurations that gave a wrong answer, each with the sizes at which it passed.
  std::map<NamedValues, std::set<NamedValues>> wrong;

 private:
  void find_wrong_answers(const Run& best);
  void lead_with(RunGroup group, Remarks& remarks);
  const Hazard* hazard_of(const NamedValues& values, const Run& run) const;
  bool has_passed(const NamedValues& values, const NamedValues* sizes) const;

  const Family* description_;
  RowPurpose purpose_;
  std::map<NamedValues, std::set<NamedValues>> wrong_at_;  // the sizes, for each of `wrong`
};

// The old row, if it is from a better run than the fresh one. It learns what went wrong in that.
std::optional<Row> better_old_row(const Row* old, const Row& fresh);

// One for each row that the runs give, sorted by kernel set, device, family and precision.
std::vector<Answer> answers_of(const std::vector<Run>& runs, const RowPurpose& purpose,
                               Remarks& remarks);

}  // namespace hone
