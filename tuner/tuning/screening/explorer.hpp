#pragma once

#include <deque>
#include <memory>
#include <set>

#include "tuner/search/progress.hpp"
#include "tuner/tuning/estimates.hpp"
#include "tuner/tuning/phase.hpp"

namespace hone {

// Says which candidates to screen, and at which problems. Each row of the plan has a search, and
// they take turns to propose. A candidate is compiled once, checked at the problem of the row that
// proposed it, and timed at the others for as long as it does well. Every search learns from all of
// those times.
class Explorer {
 public:
  // It takes in what the journal holds. `limit` is the number of configurations to try.
  Explorer(TaskContext& context, std::size_t limit);

  // About `most` candidates, or none once there are no more. Without `searches`, only the current
  // rows and the retries.
  std::vector<Configuration> next_batch(std::size_t most, bool searches);
  // For some of the latest batch.
  ScreenRequest request_for(const std::vector<Configuration>& candidates) const;
  void observe(const Measurement& measurement);

  // Whether something has worked that may win.
  bool has_candidate() const { return has_candidate_; }
  // Whether it began with rows that leave too little to gain for a sweep to be worth its time.
  bool has_good_start() const;
  // A search that is not guided may find its best at any time.
  double expected_gain() const {
    return plan_.options.search == SearchMode::kAuto ? progress_.expected_gain() : 1;
  }
  // How many configurations there are, and how many of them have not been sent off.
  double space_size() const { return space_size_; }
  double untried() const;
  // Guesses at how many configurations it tries if it may stop by itself. It stops at 0 left.
  static double usual_length(const TaskPlan& plan);
  double evaluations_left() const;

 private:
  struct RowSearch {
    std::unique_ptr<Search> search;
    double space_size = 0;
    std::deque<Configuration> first = {};  // before the search's own proposals
    std::set<Configuration> seen = {};     // sent off for this row, or observed for it
    double best_ms = 0;                    // the least score
    double best_known_ms = 0;              // that of the database's rows, less its noise
    Configuration varied = {};             // the last best whose variants were tried
    std::size_t proposals = 0;
    bool is_exhausted = false;
  };

  void add_row_search(const PlannedProblem& problem);
  void choose_timed_problems();
  void choose_unsafe();
  bool known_rows_hold() const;
  std::optional<Configuration> next_required();
  bool choose_row();
  std::optional<Configuration> propose();
  std::vector<Configuration> variants_of_best();
  bool take(const Configuration& values);
  bool shares_program(const Configuration& a, std::size_t at_a, const Configuration& b,
                      std::size_t at_b) const;
  bool tells_of(const Measurement& measurement, std::size_t row) const;
  double worth_timing_below_ms(std::size_t judged_at, std::size_t problem) const;

  TaskContext& context_;
  const TaskPlan& plan_;
  std::size_t limit_;
  Estimates estimates_;
  SearchProgress progress_;
  double relative_best_ = 1;  // falls with every gain for any row

  std::vector<RowSearch> rows_;
  std::size_t row_ = 0;  // whose turn it is
  std::size_t left_in_turn_ = 0;
  std::vector<bool> is_kept_;  // for each problem: whether every worker keeps its buffers

  std::deque<Configuration> required_;  // tried whatever the limit
  std::deque<Configuration> unsafe_;    // tried only to tell what safety costs
  std::set<Configuration> known_;       // the database's rows that are tried
  std::set<Configuration> tried_;
  double space_size_ = 0;
  bool has_candidate_ = false;
};

}  // namespace hone
