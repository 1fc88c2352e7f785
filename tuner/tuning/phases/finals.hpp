#pragma once

#include <map>

#include "tuner/tuning/phases/phase.hpp"
#include "tuner/tuning/phases/ranking.hpp"

namespace hone {

// After the search: races the fastest candidates at several sizes, then has the library verify
// them, best first, until one passes. It keeps no state that the journal does not hold, so a
// resumed run takes the same path.
class Finals : public Decision {
 public:
  explicit Finals(TaskContext& context);

  void update() override;
  bool is_done() const override;
  bool is_verifying() const override;
  bool dispatch() override;
  std::optional<std::string> conclude(Result& result) override;
  std::size_t evaluations() const override { return context_.journal.measurements().size(); }

 private:
  void start_round();
  bool has_raced() const;
  std::vector<const RaceRecord*> races() const;
  std::optional<Standing> standing(const Configuration& values) const;
  std::optional<Measurement> disqualification(const Configuration& values) const;
  std::optional<Choice> leader() const;
  std::vector<std::string> unverified_routines(const Configuration& values) const;

  TaskContext& context_;
  std::vector<Configuration> finalists_;
  std::vector<NamedValues> sizes_;
  std::map<Configuration, Measurement> disqualified_;  // in earlier rounds
  int rounds_ = 0;
};

}  // namespace hone
