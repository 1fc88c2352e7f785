#pragma once

#include "tuner/tuning/finals/confirmation.hpp"

namespace hone {

// After the search: races the fastest candidates, then checks the winners again and has the library
// verify the leader. Whoever fails gives way to the next. It keeps no state that the journal does
// not hold, so a resumed run takes the same path.
class Finals : public Decision {
 public:
  explicit Finals(TaskContext& context);

  void update() override;
  bool is_done() const override;
  bool is_verifying() const override;
  const Configuration* likely_winner() const override;
  ByJobKind work_left() const override;
  bool dispatch() override;
  std::optional<std::string> conclude(Result& result) override;
  std::size_t evaluations() const override { return context_.journal.measurements().size(); }

 private:
  void start_round();
  void read_journal();
  bool needs_another_round() const;
  bool library_is_too_slow() const;

  TaskContext& context_;
  Lineup lineup_;
  Failures disqualified_;  // in earlier rounds
  int rounds_ = 0;

  // As of so many outcomes in the journal.
  std::size_t outcomes_ = 0;
  std::optional<Scoreboard> board_;
  Confirmations confirmations_;
  std::vector<std::string> unverified_;  // routines, for the leader
};

}  // namespace hone
