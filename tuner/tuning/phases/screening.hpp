#pragma once

#include <deque>
#include <memory>
#include <set>

#include "space/space.hpp"
#include "tuner/search/search.hpp"
#include "tuner/tuning/phases/size_scaling.hpp"

namespace hone {

// The first phase of a task: tries candidates, and decides when it has tried enough.
class Screening {
 public:
  explicit Screening(TaskContext& context);

  // Sends off one batch. False if there is none to send now.
  bool dispatch();

  // Once there is a candidate that may win, tries no more, and waits for none that is running.
  void hurry() { hurried_ = true; }
  // Ends the search if it is time, and gives up what is still running.
  void update();
  bool is_done() const { return done_; }

  // Set when so much has failed alike, and nothing has worked, that going on is pointless.
  const std::string& error() const { return error_; }

  bool has_candidate() const { return best_ms_ > 0; }
  double expected_gain() const { return search_->expected_gain(); }
  // A guess, for the time remaining.
  std::size_t expected_evaluations() const;

 private:
  bool stops_by_itself() const;
  std::string search_name() const;
  void make_searches();
  void choose_further_sizes();
  void queue_starting_points();
  ScreenRequest request_for(const std::vector<Configuration>& candidates) const;
  std::optional<Configuration> next_candidate();
  void observe(const Measurement& measurement);
  void watch_for_hopelessness(const Measurement& measurement);
  bool has_converged() const;
  double typical_cost_s() const;
  Search& search_for(const Configuration& values);

  TaskContext& context_;
  std::unique_ptr<Search> search_;
  std::unique_ptr<Search> hazardous_search_;  // only to tell what safety costs
  double space_size_ = 0;
  std::size_t limit_ = 0;
  SizeScaling scaling_;
  std::optional<NamedValues> further_sizes_;
  std::vector<Rule> further_rules_;

  std::deque<Configuration> first_;  // before the search's own
  std::set<Configuration> tried_;
  std::size_t hazardous_tried_ = 0;
  double best_ms_ = 0;
  std::deque<double> recent_costs_s_;
  std::map<Status, std::size_t> failures_;
  std::string error_;

  bool exhausted_ = false;
  bool hurried_ = false;
  bool done_ = false;
  std::optional<double> converged_s_;  // when the search stopped by itself
};

}  // namespace hone
