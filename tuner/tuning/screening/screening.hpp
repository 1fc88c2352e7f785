#pragma once

#include <deque>
#include <map>

#include "tuner/tuning/screening/explorer.hpp"

namespace hone {

// The first phase of a task: tries candidates, and decides when it has tried enough.
class Screening {
 public:
  explicit Screening(TaskContext& context);

  // Sends off one batch. False if there is none to send now.
  bool dispatch();
  // Once there is a candidate that may win, tries no more, and waits only briefly for the rest.
  void hurry() { hurried_ = true; }
  // Ends the search if it is time, and gives up what is still running.
  void update();
  bool is_done() const { return done_; }
  // Whether it proposes no more, though it could. The last candidates may still be running.
  bool has_ended_by_itself() const { return converged_s_ || (exhausted_ && sent_ < limit_); }
  // Whether it ended by itself or covered its space, and not at a limit.
  bool has_finished_search() const;

  // Set when so much has failed alike, and nothing has worked, that going on is pointless.
  const std::string& error() const { return error_; }

  bool has_candidate() const { return explorer_.has_candidate(); }
  double expected_gain() const { return explorer_.expected_gain(); }
  // Guesses, for the time that is left.
  static double usual_evaluations(const TaskPlan& plan);
  double evaluations_left() const;

 private:
  std::string search_name() const;
  void send(const std::vector<Configuration>& candidates);
  void observe(const Measurement& measurement);
  void watch_for_hopelessness(const Measurement& measurement);
  bool is_quick_to_sweep() const;
  bool has_converged() const;
  bool awaits_a_known_row() const;
  double typical_cost_s() const;

  TaskContext& context_;
  const TaskPlan& plan_ = context_.plan;
  std::size_t limit_;
  Explorer explorer_;
  std::size_t sent_;  // with those of earlier runs
  std::deque<double> recent_costs_s_;
  std::map<Status, std::size_t> failures_;
  std::string error_;
  bool exhausted_ = false;
  bool hurried_ = false;
  bool done_ = false;
  std::optional<double> hurried_s_;    // when it had a candidate, and was in a hurry
  std::optional<double> converged_s_;  // when the search stopped by itself
};

}  // namespace hone
