#include "tuner/tuning/screening/forerunners.hpp"

#include <algorithm>

#include "space/family_space.hpp"
#include "tuner/tuning/estimates.hpp"

namespace hone {
namespace {

bool has_same_ground(const TaskPlan& later, const TaskPlan& earlier) {
  constexpr int kDraws = 100;
  constexpr int kMostStrangers = 5;
  const auto sizes = &PlannedProblem::sizes;
  if (!std::ranges::equal(later.problems, earlier.problems, {}, sizes, sizes)) return false;
  const Space space = family_space(later.workload->family, later.problems[0].rules);
  Random random(1);
  int strangers = 0;
  for (int i = 0; i < kDraws; ++i) {
    const std::optional<Configuration> member = space.sample(random);
    strangers += member && earlier.problems[0].allows(*member) ? 0 : 1;
  }
  return strangers <= kMostStrangers;
}

}  // namespace

int place_in_run(Precision precision) {
  return precision == Precision::kSingle ? 0 : number_of(precision);
}

std::vector<Configuration> forerunners_for(const TaskPlan& later, const TaskPlan& earlier,
                                           const std::vector<Measurement>& measurements) {
  if (later.options.search != SearchMode::kAuto || !has_same_ground(later, earlier)) return {};
  Estimates estimates(earlier);
  std::vector<const Measurement*> usable;
  for (const Measurement& tried : measurements) {
    estimates.learn(tried);
    if (tried.ok() && later.is_safe(tried.values) && later.is_candidate(tried.values))
      usable.push_back(&tried);
  }
  // Wider numbers favour smaller tiles, so the best with each value of each parameter count too.
  const auto count = static_cast<std::size_t>(std::clamp(later.space_size / 16, 3.0, 24.0));
  std::vector<Configuration> best;
  for (std::size_t row = 0; row < earlier.row_count; ++row) {
    const std::vector<Configuration> its = fast_and_varied(
        fastest_first(usable, [&](const Measurement& one) { return estimates.score_ms(one, row); }),
        std::max<std::size_t>(1, count / earlier.row_count));
    best.insert(best.end(), its.begin(), its.end());
  }
  return best;
}

}  // namespace hone
