#include "tuner/tuning/finals/lineup.hpp"

#include <algorithm>
#include <span>

namespace hone {
namespace {

class LineupPicker {
 public:
  LineupPicker(const TaskContext& context,
               const std::function<bool(const Configuration&)>& is_sound)
      : context_(context), plan_(context.plan), lineup_{Estimates(plan_)} {
    for (const Measurement& tried : context.journal.measurements()) {
      if (!tried.ok() || !is_sound(tried.values)) continue;
      lineup_.estimates.learn(tried);
      (plan_.is_safe(tried.values) ? safe_ : unsafe_).push_back(&tried);
    }
    lineup_.entrants.resize(plan_.problems.size());
  }

  Lineup pick(const std::vector<Configuration>& invited) {
    if (safe_.empty()) return lineup_;
    const auto overall_ms = [&](const Measurement& one) {
      return lineup_.estimates.overall_ms(one);
    };
    const std::vector<const Measurement*> overall = fastest_first(safe_, overall_ms, lag());
    const std::size_t count = finalists_per_row(overall);
    std::vector<Configuration> everywhere = invited;
    for (const Measurement* tried : std::span(overall).first(std::min(overall.size(), count / 2)))
      everywhere.push_back(tried->values);
    if (plan_.known.baseline) everywhere.push_back(plan_.known.baseline->values);

    for (std::size_t row = 0; row < plan_.row_count; ++row) {
      pick_for(row, count);
      for (const Configuration& values : everywhere) admit(row, values);
    }
    for (std::size_t i = plan_.row_count; i < plan_.problems.size(); ++i) {
      if (is_worth_a_race(i)) lineup_.entrants[i] = lineup_.entrants[0];
    }
    for (const std::vector<Configuration>& entrants : lineup_.entrants) {
      for (const Configuration& values : entrants) {
        if (races_everywhere(values) && std::ranges::count(lineup_.contenders, values) == 0)
          lineup_.contenders.push_back(values);
      }
    }
    return lineup_;
  }

 private:
  // The best at one size can be far behind at another, which matters where they share a row.
  double lag() const { return plan_.problems.size() > plan_.row_count ? 2 : 1.25; }

  std::size_t finalists_per_row(const std::vector<const Measurement*>& overall) const {
    const Settings& settings = plan_.device.settings();
    const auto leaders =
        std::span(overall).first(std::min(overall.size(), settings.most_finalists));
    // Races seldom surprise if an inherited row does well, or the search has timed a second size.
    const bool needs_few =
        (plan_.trust == Trust::kInherited &&
         std::ranges::count(leaders, plan_.known.baseline->values, &Measurement::values) > 0) ||
        (overall[0]->time_at(plan_.row_count) > 0 && !plan_.device.is_host);
    const auto affordable =
        static_cast<std::size_t>(std::min(context_.race_share, needs_few ? 0.5 : 1) *
                                 static_cast<double>(settings.most_finalists));
    const std::size_t earned =
        context_.journal.measurements().size() / settings.evaluations_per_finalist;
    return std::max(settings.least_finalists, std::min(earned, affordable) / plan_.row_count);
  }

  void admit(std::size_t row, const Configuration& values) {
    const Measurement* tried = context_.journal.find(values);
    std::vector<Configuration>& entrants = lineup_.entrants[row];
    if (std::ranges::count(safe_, tried) + std::ranges::count(unsafe_, tried) > 0 &&
        plan_.problems[row].allows(values) && std::ranges::count(entrants, values) == 0)
      entrants.push_back(values);
  }

  void pick_for(std::size_t row, std::size_t count) {
    constexpr double kLagOfShared = 1.1;
    const PlannedProblem& problem = plan_.problems[row];
    const auto score_ms = [&](const Measurement& one) {
      return lineup_.estimates.score_ms(one, row);
    };
    std::vector<const Measurement*> fastest = safe_;
    std::erase_if(fastest, [&](const Measurement* one) { return !problem.allows(one->values); });
    fastest = fastest_first(fastest, score_ms, lag());
    if (fastest.empty()) return;
    const double best_ms = score_ms(*fastest[0]);
    for (const Configuration& values : fast_and_varied(fastest, count)) admit(row, values);

    // The best of similar problems, so that they can share a row.
    for (const std::size_t other : lineup_.estimates.by_likeness(row)) {
      const Measurement* best = context_.journal.find(lineup_.estimates.best(other));
      if (best != nullptr && lineup_.entrants[row].size() < 2 * count &&
          score_ms(*best) < kLagOfShared * best_ms)
        admit(row, best->values);
    }
    // What has won on another device is often good at all sizes, though not the best at this one.
    std::size_t places = count / 3;
    for (const Measurement* tried : fastest) {
      if (places == 0 || std::ranges::count(problem.known.starting_points, tried->values) == 0)
        continue;
      --places;
      admit(row, tried->values);
    }
    // It cannot win, but shows what safety costs.
    const std::vector<const Measurement*> unsafe = fastest_first(unsafe_, score_ms, 1);
    if (!unsafe.empty() && score_ms(*unsafe[0]) <= lag() * best_ms) admit(row, unsafe[0]->values);
    if (problem.known.baseline) admit(row, problem.known.baseline->values);
    // The search passes it over here once it was slow at a similar problem.
    if (problem.known.portable) admit(row, *problem.known.portable);
  }

  // Of a problem that shares the first one's row.
  bool is_worth_a_race(std::size_t problem) const {
    const std::vector<Configuration>& finalists = lineup_.entrants[0];
    const auto is_able = [&](const Configuration& one) {
      return plan_.problems[problem].allows(one);
    };
    return !finalists.empty() && std::ranges::all_of(finalists, is_able) &&
           plan_.fits_in(problem, plan_.memory_bytes() / 8) &&
           lineup_.estimates.time_ms(*context_.journal.find(finalists[0]), problem) <=
               plan_.device.settings().longest_raced_run_ms;
  }

  bool races_everywhere(const Configuration& values) const {
    for (std::size_t row = 0; row < plan_.row_count; ++row) {
      if (std::ranges::count(lineup_.entrants[row], values) == 0 &&
          plan_.problems[row].allows(values))
        return false;
    }
    return true;
  }

  const TaskContext& context_;
  const TaskPlan& plan_;
  Lineup lineup_;
  std::vector<const Measurement*> safe_;
  std::vector<const Measurement*> unsafe_;
};

}  // namespace

Lineup pick_lineup(const TaskContext& context,
                   const std::function<bool(const Configuration&)>& is_sound,
                   const std::vector<Configuration>& invited) {
  return LineupPicker(context, is_sound).pick(invited);
}

}  // namespace hone
