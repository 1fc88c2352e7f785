#include "generator/fold/summary.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "results/problem_rows.hpp"

namespace hone {
namespace {

std::string effect_text(const DefaultEffect& effect) {
  std::string text = fmt::format("; expected {:.2f}x the best time on its {}",
                                 effect.slowdown_after, counted(effect.devices, "device"));
  if (effect.slowdown_before) text += fmt::format(", was {:.2f}x", *effect.slowdown_before);
  return text;
}

std::string describe_change(const RowChange& change) {
  std::string text = describe(change.key);
  if (!change.sizes.empty())
    text += " at " + problem_name(change.sizes, find_builtin_family(change.family));
  if (change.after)
    text += ": " + change_text(*change.after, change.before.value_or(NamedValues()));
  return change.effect ? text + effect_text(*change.effect) : text;
}

std::string changes_section(const UpdatePlan& plan, std::string_view heading, bool of_devices) {
  std::vector<std::vector<std::string>> rows;
  std::vector<RowChange> changes = plan.rows;
  if (of_devices) changes.insert(changes.end(), plan.problem_rows.begin(), plan.problem_rows.end());
  for (const RowChange& change : changes) {
    if ((change.key.level == Level::kDevice) != of_devices) continue;
    rows.push_back({"",
                    !change.before ? "added"
                    : change.after ? "changed"
                                   : "removed",
                    change.family, std::to_string(number_of(change.precision)),
                    describe_change(change)});
  }
  return rows.empty() ? "" : fmt::format("{}:\n{}\n", heading, format_table(rows));
}

std::string kept_section(const UpdatePlan& plan) {
  std::map<RowKey, std::pair<std::size_t, std::size_t>> groups;  // tables, and devices at most
  for (const KeptDefault& kept : plan.kept) {
    auto& [tables, untimed] = groups[kept.key];
    ++tables;
    untimed = std::max(untimed, kept.untimed);
  }
  std::string text;
  for (const auto& [key, counts] : groups) {
    text += fmt::format("  {} in {} (up to {})\n", describe(key), counted(counts.first, "table"),
                        counted(counts.second, "such device"));
  }
  if (text.empty()) return "";
  return "Defaults kept as they are, since some of their devices have a row but no timings:\n" +
         text + '\n';
}

std::string coverage_section(const UpdatePlan& plan) {
  std::set<Device> changed;
  for (const RowChange& change : plan.rows) {
    if (change.key.level == Level::kDevice) changed.insert(change.key.device);
  }
  std::string text;
  for (const auto& [device, coverage] : plan.coverage) {
    if (!changed.contains(device)) continue;
    std::vector<std::vector<std::string>> rows = coverage_rows(coverage);
    for (std::vector<std::string>& row : rows) row.insert(row.begin(), "");
    text += fmt::format("Coverage of {}:\n{}\n", describe(RowKey{device}), format_table(rows));
  }
  return text;
}

}  // namespace

std::string change_text(const NamedValues& after, NamedValues before, std::size_t most_values) {
  const auto is_in = [](const NamedValues& row, const auto& value) {
    return row.contains(value.first) && row.at(value.first) == value.second;
  };
  NamedValues shown = after;
  if (after.size() > most_values)
    std::erase_if(shown, [&](const auto& value) { return is_in(before, value); });
  std::erase_if(before, [&](const auto& value) { return is_in(after, value); });
  if (shown.empty()) return "unchanged";
  return to_text(shown) + (before.empty() ? "" : fmt::format(" (was {})", to_text(before)));
}

std::string summarise(const UpdatePlan& plan) {
  return changes_section(plan, "Devices", true) + changes_section(plan, "Defaults", false) +
         kept_section(plan) + coverage_section(plan);
}

int carry_out(const UpdatePlan& plan, bool only_checks) {
  print_remarks(plan.remarks);
  const std::string folder = plan.folder.string();
  const std::string files = counted(plan.files.size(), "file");
  const auto status = [&] {
    if (plan.skipped_families.empty()) return 0;
    fmt::print(stderr, "The results of {} are not in {}.\n", join(plan.skipped_families, ", "),
               folder);
    return kExitFailed;
  };
  if (plan.files.empty()) {
    fmt::print("{} is up to date with {}.\n", folder, counted(plan.results, "result"));
    return status();
  }
  if (!only_checks) {
    apply(plan);
    fmt::print("{}Changed {} in {}.\n", summarise(plan), files, folder);
    return status();
  }
  for (const FileChange& change : plan.files) fmt::print("{}\n", difference(change));
  fmt::print("{}{} is stale: without --check, this would change {}.\n", summarise(plan), folder,
             files);
  return kExitFailed;
}

}  // namespace hone
