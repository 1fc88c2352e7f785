#include "generator/review/row_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/doubts.hpp"
#include "generator/review/markdown.hpp"
#include "results/check.hpp"
#include "results/problem_rows.hpp"

namespace hone {
namespace {

constexpr std::size_t kMostValuesShown = 4;

std::string factor_text(std::optional<double> factor) {
  return factor ? fmt::format("{:.2f}x", *factor) : "-";
}

// A list's speed-up is that of its rows by problem, whatever its overall row is.
bool keeps_its_row(const Result& result) {
  return result.baseline && result.baseline->values == result.winner && result.problems.empty();
}

std::optional<double> gain_of(const Run& run) {
  const bool has_gain = run.is_ours() && run.baseline && run.baseline->speedup > 0.0;
  return has_gain ? run.baseline->speedup : std::nullopt;
}

std::vector<std::string> winner_line(const Run& run, const Run* similar) {
  if (!run.is_ours())
    return {run.table_name(),
            "from another tuner",
            "-",
            std::to_string(run.times.size()),
            "not timed",
            "-"};
  NamedValues old;
  std::string gain = "there was none that runs";
  if (const auto& baseline = run.baseline) {
    old = name_values(run.parameter_names, baseline->values);
    gain = fmt::format("{} the {} row",
                       keeps_its_row(run) ? "the same as"
                       : gain_of(run)     ? factor_text(gain_of(run)) + " as fast as"
                                          : "not timed against",
                       baseline->level);
  }
  const Measurement& winner = run.winner_measurement();
  return {run.table_name(),
          change_text(run.named(run.winner), old, kMostValuesShown),
          fmt::format("{} ±{:.0f}%", format_time(winner.time_ms), 100 * winner.spread),
          std::to_string(run.measurements.size()),
          gain,
          similar == nullptr
              ? "none"
              : fmt::format(
                    "{} as fast as {}, {} row", factor_text(time_over(*similar, run)),
                    similar->device.name,
                    similar->named(similar->winner) == run.named(run.winner) ? "same" : "another")};
}

// A line for each family and a column for each precision.
std::string winners_grid(const RunList& runs, const std::vector<Run>& all) {
  std::map<std::string, std::map<Precision, std::vector<std::string>>> families;
  std::set<Precision> precisions;
  std::set<std::string> devices;
  for (const Run* run : runs) {
    const Run* similar = most_similar(*run, all);
    if (similar != nullptr) devices.insert(similar->device.name);
    precisions.insert(run->precision);
    families[run->family][run->precision].push_back(
        (run->is_ours() && keeps_its_row(*run) ? "same" : factor_text(gain_of(*run))) +
        (similar != nullptr ? " / " + factor_text(time_over(*similar, *run)) : ""));
  }
  Cells rows = {{"family"}};
  for (const Precision precision : precisions)
    rows[0].push_back(std::to_string(number_of(precision)));
  for (auto& [family, cells] : families) {
    rows.push_back({family});
    for (const Precision precision : precisions)
      rows.back().push_back(join(cells[precision], "; "));
  }
  return fmt::format(
      "Each winner's speed over the old row{}{}:\n\n{}", devices.empty() ? "" : " / over ",
      markdown(join({devices.begin(), devices.end()}, " or ")), markdown_table(rows));
}

std::string problem_rows_text(const RunList& runs, std::size_t most_problems) {
  std::size_t problems = 0;
  std::string tables;
  std::vector<std::string> counts;
  for (const Run* run : runs) {
    if (run->problems.empty()) continue;
    problems += run->problems.size();
    const ProblemRows rows = problem_rows(*run, run->description);
    std::vector<std::string> legend;
    legend.reserve(rows.rows.size());
    for (const NamedValues& row : rows.rows)
      legend.push_back(fmt::format("row {}: {}", legend.size() + 1, to_text(row)));
    counts.push_back(fmt::format("{}: {} for {}", run->table_name(),
                                 counted(rows.rows.size(), "row"),
                                 counted(run->problems.size(), "problem")));
    tables += folded(counts.back(), markdown_table(rows.cells) + markdown_list(legend));
  }
  if (problems == 0) return "";
  return "### Rows by problem\n\n" +
         (problems > most_problems ? markdown(join(counts, "; ")) + "\n\n" : tables);
}

std::string users_of(const RowKey& key) {
  const Device& group = key.device;
  if (key.level == Level::kGlobal)
    return (group.type.empty() ? "device" : group.type) + "s of vendors without a default";
  std::string devices = fmt::format("untuned {} {}s", group.vendor, group.type);
  if (group.architecture.empty()) return devices;
  return devices + " of " + group.architecture;
}

struct DefaultChange {
  const RowChange* change = nullptr;
  bool is_new = false;
  std::string text;
  // On the group's devices that timed the old one and the new.
  std::vector<std::string> effects = {};
  double worst = 1;  // of those effects
};

DefaultChange overall_change(const RowChange& change, const std::vector<Run>& all) {
  DefaultChange found{&change, !change.before, "removed"};
  if (!change.after) return found;
  found.text = change_text(*change.after, change.before.value_or(NamedValues()), kMostValuesShown);
  const std::optional<NamedValues>& old = change.before ? change.before : change.above;
  for (const Run& run : all) {
    const RowKey& key = change.key;
    if (!old || !run.is_ours() || run.family != change.family ||
        run.precision != change.precision || run.kernel_set != change.kernel_set ||
        key_at(key.level, run.device) != key_at(key.level, key.device))
      continue;
    if (!key.device.type.empty() && run.device.type != key.device.type) continue;
    const auto speed = time_ratio(values_in(*old, run.parameter_names),
                                  values_in(*change.after, run.parameter_names), run);
    if (!speed) continue;
    found.effects.push_back(fmt::format("{} as fast on {}", factor_text(speed), run.device.name));
    found.worst = std::min(found.worst, *speed);
  }
  std::ranges::sort(found.effects);
  return found;
}

}  // namespace

std::string winners_text(const RunList& runs, const std::vector<Run>& all,
                         std::size_t most_problems) {
  Cells rows = {{"table", "winner", "time", "tried", "old row", "similar device"}};
  double log_gain = 0;
  int compared = 0;
  for (const Run* run : runs) {
    rows.push_back(winner_line(*run, most_similar(*run, all)));
    log_gain += std::log(gain_of(*run).value_or(1));
    if (gain_of(*run)) ++compared;
  }
  std::string text;
  if (compared > 1) {
    text = fmt::format("Over {} tables, the winners are **{:.2f}x** as fast as the old rows.\n\n",
                       compared, std::exp(log_gain / compared));
  }
  return text + (runs.size() > kMostReviewLines ? winners_grid(runs, all) : markdown_table(rows)) +
         problem_rows_text(runs, most_problems);
}

std::string defaults_text(const UpdatePlan& plan, const std::vector<Run>& all) {
  std::vector<DefaultChange> changes;
  std::set<std::tuple<std::string, Precision, RowKey>> seen;
  for (const auto* kind : {&plan.rows, &plan.problem_rows}) {
    for (const RowChange& change : *kind) {
      if (change.key.level == Level::kDevice ||
          !seen.emplace(change.family, change.precision, change.key).second)
        continue;
      changes.push_back(kind == &plan.rows
                            ? overall_change(change, all)
                            : DefaultChange{&change, false, "other rows by problem"});
    }
  }
  std::ranges::stable_sort(
      changes, {}, [](const DefaultChange& one) { return std::pair(one.is_new, one.worst); });
  Cells rows = {{"table", "default", "change", "for whom", "against the old one"}};
  Statements others;
  for (const DefaultChange& one : changes) {
    const RowChange& change = *one.change;
    const char* fate = one.is_new ? "new" : "moved";
    if (rows.size() > kMostReviewLines) {
      others.add(fmt::format("also {} for {}", fate, users_of(change.key)), change.family,
                 change.precision);
      continue;
    }
    rows.push_back({fmt::format("{} {}", change.family, number_of(change.precision)),
                    fmt::format("{}, {}", name_of(change.key.level), fate), one.text,
                    users_of(change.key),
                    one.effects.empty() ? "not timed" : join(one.effects, "; ")});
  }
  const auto added = std::ranges::count(changes, true, &DefaultChange::is_new);
  std::string text =
      fmt::format("## Defaults: {} moved, {} new\n\n", std::ssize(changes) - added, added);
  if (!plan.kept.empty())
    text += fmt::format("{} kept, since some of their devices have a row but no timings.\n\n",
                        plan.kept.size());
  return text + (changes.empty() ? "" : markdown_table(rows)) + markdown_list(others.lines());
}

}  // namespace hone
