#include "tables/run_group.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "base/text.hpp"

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

bool has_usual_problem(const Run& run, const Family* description) {
  const auto is_usual = [&](const NamedValues::value_type& size) {
    const auto usual = description->sizes.find(size.first);
    return usual == description->sizes.end() || usual->second == size.second;
  };
  return run.scalars.empty() && (!description || std::ranges::all_of(run.sizes, is_usual));
}

// Imported files have no date, so there a newer driver or more parameters stand for a later run.
auto group_rank(const RunGroup& group, const Family* description) {
  const Run& run = group.first();
  return std::tuple(run.complete, -run.thoroughness.shortfall, run.source, run.problems.size() > 1,
                    run.finished, has_usual_problem(run, description), version_numbers(run.driver),
                    run.parameter_names.size(), run.sizes);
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

// The part of a run's shortfall that is not due to its sizes, which are no fault in a row for them.
int search_shortfall(const Run& run, const Family* description) {
  const int by_sizes = run.problems.empty() ? thoroughness_of(run.sizes, description).shortfall : 0;
  return std::max(0, run.thoroughness.shortfall - by_sizes);
}

}  // namespace

Timings RunGroup::timings() const {
  Timings all;
  for (const Run* run : runs) {
    for (std::size_t i = 0; i < run->times.size(); ++i) {
      all.emplace_back(run->configuration(i), run->times[i]);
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

std::vector<RunGroup> group_runs(std::vector<const Run*> runs, bool by_setting) {
  const auto content = [](const Run* run) {
    return std::tie(run->source, run->order, run->device, run->driver, run->sizes, run->scalars,
                    run->parameter_names);
  };
  std::ranges::stable_sort(runs, {}, content);
  const auto belong_together = [&](const Run& a, const Run& b) {
    if (a.source == Run::Source::kHone || b.source == Run::Source::kHone) return a.order == b.order;
    return is_same_problem(a, b) && a.device == b.device && a.driver == b.driver &&
           (by_setting ? a.setting == b.setting : a.source == b.source);
  };
  std::vector<RunGroup> groups;
  for (const Run* run : runs) {
    const auto found = std::ranges::find_if(
        groups, [&](const RunGroup& group) { return belong_together(group.first(), *run); });
    (found == groups.end() ? groups.emplace_back() : *found).runs.push_back(run);
  }
  return groups;
}

std::vector<RunGroup> leading_groups(std::vector<RunGroup> groups, const Family* description,
                                     Remarks& remarks) {
  std::ranges::stable_sort(groups, std::greater<>(),
                           [&](const RunGroup& group) { return group_rank(group, description); });
  std::vector<RunGroup> leaders;
  for (const RunGroup& group : groups) {
    const Run& run = group.first();
    const auto rival = std::ranges::find_if(leaders, [&](const RunGroup& leader) {
      const Run& other = leader.first();
      return !run.is_part || !other.is_part ||
             std::ranges::find_first_of(run.parameter_names, other.parameter_names) !=
                 run.parameter_names.end();
    });
    if (rival == leaders.end()) {
      leaders.push_back(group);
    } else {
      explain_passing_over(run, rival->first(), remarks);
    }
  }
  return leaders;
}

std::map<NamedValues, GroupProblem> leading_problems(const std::vector<RunGroup>& groups,
                                                     const Run& leader, const Family* description) {
  const auto rank = [&](const Run& run) {
    return std::tuple(run.complete, -search_shortfall(run, description), run.source, run.finished,
                      &run == &leader, run.order);
  };
  std::map<NamedValues, GroupProblem> problems;
  if (description != nullptr && description->is_threshold) return problems;
  for (const RunGroup& group : groups) {
    const Run& run = group.first();
    if (run.is_part || run.has_scores || run.sizes.empty() || !run.scalars.empty() ||
        run.complete < leader.complete ||
        (search_shortfall(run, description) > 0 && !leader.thoroughness.is_slight())) {
      continue;
    }
    std::vector<ProblemTimes> all = run.problems;
    if (all.empty()) all.push_back({run.sizes, group.timings(), run.failed});
    for (ProblemTimes& times : all) {
      GroupProblem& known = problems[times.sizes];
      if (known.run == nullptr || rank(run) > rank(*known.run)) known = {&run, std::move(times)};
    }
  }
  return problems;
}

const Timings::value_type& fastest(const Timings& timings) {
  return *std::ranges::min_element(timings, {}, &Timings::value_type::second);
}

}  // namespace hone
