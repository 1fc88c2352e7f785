#pragma once

#include "tuner/tuning/finals/awkward_sizes.hpp"
#include "tuner/tuning/finals/scoreboard.hpp"

namespace hone {

// After the search: races the fastest candidates, checks the winners again, and has the library
// verify or rival them. Whoever fails gives way to the next. It keeps no state that the journal
// does not hold, so a resumed run takes the same path.
class Finals : public Decision {
 public:
  explicit Finals(TaskContext& context);

  void update() override;
  bool is_done() const override;
  bool lacks_only_extras() const override;
  bool is_verifying() const override;
  const Configuration* likely_winner() const override;
  ByJobKind work_left() const override;
  bool dispatch() override;
  std::optional<std::string> conclude(Result& result) override;
  std::size_t evaluations() const override { return context_.journal.measurements().size(); }

 private:
  void read_journal();
  void plan_checks();
  void plan_library_calls();
  std::optional<std::string> why_unchecked(const Configuration& winner, std::size_t problem) const;
  bool needs_another_round() const;
  bool library_is_too_slow() const;

  TaskContext& context_;
  const TaskPlan& plan_ = context_.plan;
  Lineup lineup_;
  Failures disqualified_;               // in earlier rounds
  std::vector<Configuration> invited_;  // as they were right where others were wrong
  int rounds_ = 1;

  // As of so many outcomes in the journal.
  std::size_t outcomes_ = 0;
  std::optional<Scoreboard> board_;
  bool has_new_witnesses_ = false;
  PendingChecks pending_;
  std::vector<std::pair<Configuration, VerifyRequest>> library_calls_;  // that are still to be made
};

}  // namespace hone
