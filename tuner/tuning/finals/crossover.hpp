#pragma once

#include "tuner/tuning/phase.hpp"

namespace hone {

// Tunes a threshold family: races its two methods at each size, smallest first, and works out from
// those times what each threshold would give.
class Crossover : public Decision {
 public:
  explicit Crossover(TaskContext& context);

  // Before it begins.
  static ByJobKind usual_work(const TaskPlan& plan);

  bool is_done() const override;
  ByJobKind work_left() const override;
  bool dispatch() override;
  std::optional<std::string> conclude(Result& result) override;
  std::size_t evaluations() const override { return rungs().size(); }

 private:
  struct Rung {
    std::int64_t size = 0;
    const RaceRecord* record = nullptr;
    // Null where the method failed.
    const Measurement* first = nullptr;
    const Measurement* second = nullptr;
  };

  NamedValues sizes_at(std::int64_t size) const;
  std::vector<Rung> rungs() const;
  std::optional<std::int64_t> next_size() const;

  TaskContext& context_;
  std::vector<std::int64_t> ladder_;    // the sizes to race at
  bool is_cut_short_ = false;           // by the user
  std::vector<Configuration> methods_;  // the thresholds that force the second and the first
};

}  // namespace hone
