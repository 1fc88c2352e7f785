#include "tables/answer.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/text.hpp"
#include "results/check.hpp"

namespace hone {
namespace {

// So that 12.10 comes after 12.9.
std::vector<std::int64_t> version_numbers(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::vector<std::int64_t> numbers;
  for (const std::string& word : split(text, ' ')) {
    if (const auto number = parse_integer(word)) numbers.push_back(*number);
  }
  return numbers;
}

auto row_of_run(const Run& run) {
  return std::tie(run.kernel_set, run.device, run.family, run.precision);
}

std::vector<RunGroup> best_first(std::vector<RunGroup> groups, bool at_one_problem) {
  std::ranges::stable_sort(groups, [&](const RunGroup& a, const RunGroup& b) {
    return is_better(a.first(), b.first(), at_one_problem);
  });
  return groups;
}

void explain_passing_over(const Run& passed, const Run& leader, Remarks& remarks) {
  if (passed.source == Run::Source::kDatabase) return;
  const bool same_problem = passed.sizes == leader.sizes && passed.scalars == leader.scalars;
  std::string why = "a device has one row";
  if (passed.complete != leader.complete) {
    why = "it is partial";
  } else if (passed.thoroughness.shortfall > leader.thoroughness.shortfall) {
    why = passed.thoroughness.why;
  } else if (!same_problem) {
    why = printable(
        fmt::format("a device has one overall row, and times at {}{} cannot be compared with it",
                    to_text(passed.sizes), passed.scalars));
  }
  remarks.note("{} is passed over for {}: {}", passed.origin, leader.origin, why);
}

// The first of the fastest that `is_fit` accepts, or the end.
template <typename Predicate>
Timings::iterator fastest_where(Timings& timings, const Predicate& is_fit) {
  auto best = timings.end();
  for (auto timing = timings.begin(); timing != timings.end(); ++timing) {
    if ((best == timings.end() || timing->second < best->second) && is_fit(timing->first))
      best = timing;
  }
  return best;
}

// The sizes at which the run's output was right with these values.
std::set<NamedValues> passes_of(const NamedValues& values, const Run& run) {
  const Configuration own = values_in(values, run.parameter_names);
  std::set<NamedValues> all;
  for (const auto& [sizes, passed] : run.passed) {
    if (passed.contains(own)) all.insert(sizes);
  }
  return all;
}

}  // namespace

bool is_better(const Run& a, const Run& b, bool at_one_problem) {
  // Imported files have no date, so there a newer driver or more parameters stand for a later run.
  const auto rank = [&](const Run& run) {
    // Small sizes are no fault in a row for them.
    const int shortfall = at_one_problem ? run.thoroughness.of_search : run.thoroughness.shortfall;
    return std::tuple(
        run.complete, -shortfall, run.source, !at_one_problem && run.problems.size() > 1,
        run.finished, run.scalars.empty() && run.has_usual_sizes(),
        version_numbers(run.details.driver_version), run.parameter_names.size(), run.sizes);
  };
  return rank(a) > rank(b);
}

bool is_same_row(const Run& a, const Run& b) {
  return row_of_run(a) == row_of_run(b);
}

bool covers(const Result& a, const Result& b) {
  const auto is_in_a = [&](const TunedProblem& problem) {
    return std::ranges::count(a.problems, problem.sizes, &TunedProblem::sizes) > 0;
  };
  return have_same_problems(a, b) ||
         (!b.problems.empty() && std::ranges::all_of(b.problems, is_in_a));
}

bool can_replace(const Run& a, const Run& b) {
  return is_same_row(a, b) && a.is_ours() && b.is_ours() && covers(a, b);
}

void keep_best_runs(std::vector<Run>& runs, Remarks& remarks) {
  std::ranges::stable_sort(runs, [](const Run& a, const Run& b) {
    if (!is_same_row(a, b)) return row_of_run(a) < row_of_run(b);
    return is_better(a, b) || (!is_better(b, a) && a.order < b.order);
  });
  std::vector<Run> kept;
  for (Run& run : runs) {
    const auto better =
        std::ranges::find_if(kept, [&](const Run& other) { return can_replace(other, run); });
    if (better == kept.end()) {
      kept.push_back(std::move(run));
    } else {
      remarks.note("{} is passed over for {}", run.origin, better->origin);
    }
  }
  runs = std::move(kept);
}

const Timings::value_type& fastest(const Timings& timings) {
  return *std::ranges::min_element(timings, {}, &Timings::value_type::second);
}

Timings RunGroup::timings() const {
  Timings all;
  for (const Run* run : runs) {
    for (std::size_t i = 0; i < run->times.size(); ++i) {
      all.emplace_back(run->configuration(i), std::max(run->times[i], winner.second));
    }
  }
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::size_t a, std::size_t b) { return all[a].first < all[b].first; });
  for (std::size_t i = 1, kept = 0; i < order.size(); ++i) {
    auto& [values, time] = all[order[i]];
    if (values != all[order[kept]].first) {
      kept = i;
      continue;
    }
    all[order[kept]].second = std::min(all[order[kept]].second, time);
    values.clear();
  }
  std::erase_if(all, [](const auto& timing) { return timing.first.empty(); });
  return all;
}

bool is_same_problem(const Run& a, const Run& b) {
  return std::tie(a.sizes, a.scalars, a.parameter_names, a.complete, a.has_scores) ==
         std::tie(b.sizes, b.scalars, b.parameter_names, b.complete, b.has_scores);
}

std::vector<RunGroup> group_runs(RunList runs, bool by_setting) {
  const auto content = [](const Run* run) {
    return std::tie(run->source, run->order, run->device, run->details.driver_version, run->sizes,
                    run->scalars, run->parameter_names);
  };
  std::ranges::stable_sort(runs, {}, content);
  const auto belong_together = [&](const Run& a, const Run& b) {
    if (a.is_ours() || b.is_ours()) return a.order == b.order;
    return is_same_problem(a, b) && a.device == b.device &&
           a.details.driver_version == b.details.driver_version &&
           (by_setting ? a.details == b.details : a.source == b.source);
  };
  std::vector<RunGroup> groups;
  for (const Run* run : runs) {
    const auto found = std::ranges::find_if(
        groups, [&](const RunGroup& group) { return belong_together(group.first(), *run); });
    (found == groups.end() ? groups.emplace_back() : *found).runs.push_back(run);
  }
  return groups;
}

Answer::Answer(std::vector<RunGroup> all, const Family* description, RowPurpose purpose,
               Remarks& remarks)
    : groups(std::move(all)), description_(description), purpose_(std::move(purpose)) {
  const std::vector<RunGroup> ranked = best_first(groups, false);
  if (purpose_.kernel_set.empty()) purpose_.kernel_set = ranked.at(0).first().kernel_set;
  find_wrong_answers(ranked.at(0).first());
  for (const RunGroup& group : ranked) {
    const Run& run = group.first();
    if (purpose_.takes && !purpose_.takes(run)) continue;
    const auto rival = std::ranges::find_if(leaders, [&](const RunGroup& leader) {
      return !run.is_part || !leader.first().is_part ||
             std::ranges::find_first_of(run.parameter_names, leader.first().parameter_names) !=
                 run.parameter_names.end();
    });
    if (rival == leaders.end()) {
      lead_with(group, remarks);
    } else {
      explain_passing_over(run, rival->first(), remarks);
    }
  }
}

// A wrong answer counts if it is from the kernel source of the best run or of the newest. It is
// forgiven only once a later source or driver has been right at the same sizes.
void Answer::find_wrong_answers(const Run& best) {
  RunList runs;
  for (const RunGroup& group : groups) runs.push_back(&group.first());
  std::ranges::stable_sort(runs, {}, &Run::finished);
  for (const Run* run : runs) {
    if (run->source_hash != best.source_hash && run->source_hash != runs.back()->source_hash)
      continue;
    for (const auto& [sizes, configurations] : run->wrong) {
      for (const Configuration& configuration : configurations) {
        const NamedValues values = run->named(configuration);
        std::set<NamedValues> passes;
        bool is_forgiven = false;
        for (const Run* other : runs) {
          const bool is_later = other->finished > run->finished;
          const bool has_same_source = other->source_hash == run->source_hash;
          if (!is_later && !has_same_source) continue;
          std::set<NamedValues> its = passes_of(values, *other);
          if (is_later &&
              (!has_same_source || other->details.driver_version != run->details.driver_version) &&
              its.contains(sizes))
            is_forgiven = true;
          passes.merge(its);
        }
        if (is_forgiven) continue;
        wrong_at_[values].insert(sizes);
        for (const NamedValues& failed : wrong_at_[values]) passes.erase(failed);
        wrong[values] = std::move(passes);
      }
    }
  }
}

const Hazard* Answer::hazard_of(const NamedValues& values, const Run& run) const {
  if (description_ == nullptr || purpose_.barred == Barred::kNoHazard) return nullptr;
  return description_->find_hazard(purpose_.kernel_set, description_->configuration_from(values),
                                   run.precision, purpose_.barred == Barred::kUnwaivableHazards);
}

bool Answer::has_passed(const NamedValues& values, const NamedValues* sizes) const {
  return std::ranges::any_of(groups, [&](const RunGroup& group) {
    const std::set<NamedValues> passes = passes_of(values, group.first());
    return sizes != nullptr ? passes.contains(*sizes) : !passes.empty();
  });
}

void Answer::lead_with(RunGroup group, Remarks& remarks) {
  const Run& run = group.first();
  const auto is_safe = [&](const Configuration& one) {
    const NamedValues values = run.named(one);
    return !hazard_of(values, run) && (purpose_.depends_on_sizes || !wrong.contains(values));
  };
  Timings timings = group.timings();
  auto best = fastest_where(timings, is_safe);
  if (const NamedValues first = run.named(fastest(timings).first);
      const Hazard* hazard = hazard_of(first, run)) {
    const bool is_waivable = !description_->find_hazard(
        purpose_.kernel_set, description_->configuration_from(first), run.precision, true);
    const std::string why = hazard->why + (is_waivable ? " (--gemm-only allows that)" : "");
    if (best == timings.end())
      return remarks.warn("skipped {}: no configuration is safe, as {}", run.origin, why);
    remarks.note("{} on {} gets the best safe row, not the fastest, as {}", run.table_name(),
                 printable(run.device.name), why);
  }
  if (best == timings.end())
    return remarks.warn("skipped {}: every safe configuration gave wrong answers", run.origin);
  // One that was right where the best went wrong can serve every size.
  if (const auto failures = wrong_at_.find(run.named(best->first)); failures != wrong_at_.end()) {
    const auto right = fastest_where(timings, [&](const Configuration& one) {
      const auto has_passed_at = [&](const NamedValues& sizes) {
        return has_passed(run.named(one), &sizes);
      };
      return !wrong.contains(run.named(one)) &&
             std::ranges::all_of(failures->second, has_passed_at) && is_safe(one);
    });
    remarks.note("{} on {}: {} was wrong at {}, so it serves only sizes at which it passed",
                 run.table_name(), printable(run.device.name), to_text(failures->first),
                 printable(to_text(*failures->second.begin())));
    if (right != timings.end()) best = right;
  }
  group.winner = *best;
  leaders.push_back(std::move(group));
}

NamedValues Answer::overall() const {
  NamedValues values;
  for (const RunGroup& leader : leaders) values.merge(leader.first().named(leader.winner.first));
  return values;
}

std::map<NamedValues, ProblemAnswer> Answer::problems() const {
  std::map<NamedValues, ProblemAnswer> all;
  if (!purpose_.depends_on_sizes || (description_ != nullptr && description_->is_threshold))
    return all;
  for (const RunGroup& group : best_first(best_first(groups, false), true)) {
    const Run& one = group.first();
    if (one.is_part || one.has_scores || one.sizes.empty() || !one.scalars.empty() ||
        one.complete < run().complete || (purpose_.takes && !purpose_.takes(one)) ||
        (one.thoroughness.of_search > 0 && !run().thoroughness.is_slight())) {
      continue;
    }
    const auto add = [&](const NamedValues& sizes, Timings timings) {
      const auto best = fastest_where(timings, [&](const Configuration& values) {
        const NamedValues named = one.named(values);
        const auto known = wrong.find(named);
        return (known == wrong.end() || known->second.contains(sizes)) && !hazard_of(named, one);
      });
      if (best == timings.end()) return;
      std::iter_swap(best, timings.begin());
      for (auto& timing : timings) timing.second = std::max(timing.second, timings[0].second);
      all.try_emplace(sizes, ProblemAnswer{&one, std::move(timings)});
    };
    if (one.problems.empty()) add(one.sizes, group.timings());
    for (const TunedProblem& problem : one.problems) add(problem.sizes, timings_at(problem, one));
  }
  return all;
}

Row Answer::to_row(const Table& table, const Row* old, const ToColumns& to_columns) const {
  const NamedValues winner = overall();
  Row row{{run().device}, to_columns(winner)};
  row.partial = !run().complete && (old == nullptr || old->partial || old->values != row.values);
  row.slight = run().thoroughness.is_slight();
  if (!purpose_.depends_on_sizes) return row;
  row.divisors = run().divisors;
  for (const auto& [sizes, problem] : problems()) {
    row.problems[sizes] = to_columns(problem.run->named(problem.timings[0].first));
    row.divisors.insert(problem.run->divisors.begin(), problem.run->divisors.end());
  }
  for (const auto& [values, passes] : wrong) row.wrong[to_columns(values)] = passes;
  if (old != nullptr) {
    const std::size_t fresh_problems = row.problems.size();
    if (!old->slight || row.slight) row.problems.insert(old->problems.begin(), old->problems.end());
    const bool has_old_problems = row.problems.size() > fresh_problems;
    if (has_old_problems) row.divisors.insert(old->divisors.begin(), old->divisors.end());
    // Passing clears a configuration only if no problem of the old row was left out this time.
    for (const auto& entry : old->wrong) {
      if (has_old_problems || !has_passed(name_values(table.parameter_names, entry.first), nullptr))
        row.wrong.insert(entry);
    }
  }
  if (row.problems.size() == 1 && row.problems.begin()->second == row.values) row.problems.clear();
  if (row.wrong.empty()) return row;

  Timings timings = leaders[0].timings();
  std::ranges::stable_sort(timings, {}, &Timings::value_type::second);
  std::vector<Configuration> right;
  for (const auto& timing : timings) {
    NamedValues values = run().named(timing.first);
    values.insert(winner.begin(), winner.end());
    const Configuration columns = to_columns(values);
    if (!row.wrong.contains(columns) && !hazard_of(values, run())) right.push_back(columns);
  }
  row.shortlist = rows_for_other_sizes(table, row, right);
  return row;
}

std::optional<Row> better_old_row(const Row* old, const Row& fresh) {
  if (old == nullptr || old->partial || (!fresh.partial && fresh.slight <= old->slight))
    return std::nullopt;
  Row kept = *old;
  for (const auto& [values, passes] : fresh.wrong) kept.wrong[values] = passes;
  if (kept.values == fresh.values)
    kept.divisors.insert(fresh.divisors.begin(), fresh.divisors.end());
  if (kept.shortlist.empty()) kept.shortlist = fresh.shortlist;
  return kept;
}

std::vector<Answer> answers_of(const std::vector<Run>& runs, const RowPurpose& purpose,
                               Remarks& remarks) {
  std::map<decltype(row_of_run(runs[0])), RunList> rows;
  for (const Run& run : runs) rows[row_of_run(run)].push_back(&run);
  std::vector<Answer> answers;
  for (const auto& [row, its] : rows) {
    Answer answer(group_runs(its), its[0]->description, purpose, remarks);
    if (!answer.leaders.empty()) answers.push_back(std::move(answer));
  }
  return answers;
}

}  // namespace hone
