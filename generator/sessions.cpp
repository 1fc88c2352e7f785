#include "generator/sessions.hpp"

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

// CLBlast's files have no date, so there a newer driver or more parameters stand for a later run.
auto session_rank(const Session& session, const Family* description) {
  const Run& run = session.first();
  return std::tuple(run.complete, run.source, run.finished, has_usual_problem(run, description),
                    version_numbers(run.driver), run.parameter_names.size(), run.sizes);
}

bool is_same_problem(const Run& a, const Run& b) {
  return std::tie(a.sizes, a.scalars, a.parameter_names, a.complete, a.has_scores) ==
         std::tie(b.sizes, b.scalars, b.parameter_names, b.complete, b.has_scores);
}

double least_time_of(const Session& session) {
  double least = session.first().times[0];
  for (const Run* run : session.runs) least = std::min(least, std::ranges::min(run->times));
  return least;
}

void explain_passing_over(const Run& passed, const Run& leader, Remarks& remarks) {
  if (passed.source == Run::Source::kClblastDatabase) return;
  const bool same_problem = passed.sizes == leader.sizes && passed.scalars == leader.scalars;
  remarks.note("{} is passed over for {}: {}", passed.origin, leader.origin,
               passed.complete != leader.complete ? "it is partial"
               : same_problem                     ? "a device has one row"
                              : printable(fmt::format("a device has one row, and times at {}{} "
                                                      "cannot be compared with it",
                                                      to_text(passed.sizes), passed.scalars)));
}

}  // namespace

CompatSection Session::timings() const {
  CompatSection all;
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

std::vector<Session> group_sessions(std::vector<const Run*> runs, bool as_script) {
  const auto content = [](const Run* run) {
    return std::tie(run->source, run->order, run->device, run->driver, run->sizes, run->scalars,
                    run->parameter_names);
  };
  std::ranges::stable_sort(runs, {}, content);
  const auto belong_together = [&](const Run& a, const Run& b) {
    if (a.source == Run::Source::kHone || b.source == Run::Source::kHone) return a.order == b.order;
    return is_same_problem(a, b) && a.device == b.device && a.driver == b.driver &&
           (as_script ? a.setting == b.setting : a.source == b.source);
  };
  std::vector<Session> sessions;
  for (const Run* run : runs) {
    const auto found = std::ranges::find_if(
        sessions, [&](const Session& session) { return belong_together(session.first(), *run); });
    (found == sessions.end() ? sessions.emplace_back() : *found).runs.push_back(run);
  }
  return sessions;
}

std::vector<Session> leading_sessions(std::vector<Session> sessions, const Family* description,
                                      bool as_script, Remarks& remarks) {
  const std::vector<Session> in_order = sessions;
  std::ranges::stable_sort(sessions, std::greater<>(), [&](const Session& session) {
    return session_rank(session, description);
  });
  std::vector<Session> leaders;
  for (const Session& session : sessions) {
    const Run& run = session.first();
    const auto rival = std::ranges::find_if(leaders, [&](const Session& leader) {
      const Run& other = leader.first();
      return !run.is_part || !other.is_part ||
             std::ranges::find_first_of(run.parameter_names, other.parameter_names) !=
                 run.parameter_names.end();
    });
    if (rival == leaders.end()) {
      leaders.push_back(session);
    } else if (!as_script) {
      explain_passing_over(run, rival->first(), remarks);
    }
  }
  if (!as_script) return leaders;
  for (Session& leader : leaders) {
    const Session* best = nullptr;
    for (const Session& session : in_order) {
      if (!is_same_problem(session.first(), leader.first())) continue;
      if (best == nullptr || least_time_of(session) < least_time_of(*best)) best = &session;
    }
    leader = *best;
  }
  return leaders;
}

const CompatSection::value_type& fastest(const CompatSection& timings) {
  return *std::ranges::min_element(timings, {}, &CompatSection::value_type::second);
}

}  // namespace hone
