#pragma once

#include "tuner/tuning/phase.hpp"

namespace hone {

// Tunes a threshold family: races its two methods at each problem, smallest first, and works out
// from those times what each threshold would give.
class Crossover : public Decision {
 public:
  explicit Crossover(TaskContext& context);

  // Before it begins.
  static ByJobKind usual_work(const TaskPlan& plan);

  bool is_done() const override;
  ByJobKind work_left() const override;
  bool dispatch() override;
  std::optional<std::string> conclude(Result& result) override;
  std::size_t evaluations() const override { return duels().size(); }

 private:
  // The race at one of the plan's problems.
  struct Duel {
    std::int64_t size = 0;
    const RaceRecord* record = nullptr;
    // Null where the method failed.
    const Measurement* first = nullptr;
    const Measurement* second = nullptr;
  };

  std::vector<Duel> duels() const;
  bool needs_more() const;

  TaskContext& context_;
  const TaskPlan& plan_ = context_.plan;
  std::vector<Configuration> methods_;  // the thresholds that force the second and the first
};

}  // namespace hone
